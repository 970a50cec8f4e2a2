#include "baselines/classical/rbf_kernel.h"

#include "kernels/cpu/simd.h"
#include "kernels/scalar.h"

namespace faultsweep {

RbfKernel::RbfKernel(const SparseRows& fixed, Index width, double gamma)
    : gamma_(gamma), squares_(fixed.size()), columns_(width) {
  for (int row = 0; row < fixed.size(); ++row) {
    for (const Entry& entry : fixed[row]) {
      squares_[row] += entry.value * entry.value;
      columns_[entry.index].rows.push_back(row);
      columns_[entry.index].values.push_back(entry.value);
    }
  }
}

void RbfKernel::against(std::span<const Entry> row, double* values) const {
  vectorised(best_instruction_set(), [&](auto) {
    const Index count = size();
    std::ranges::copy(squares_, values);
    double own = 0;
    for (const Entry& entry : row) {
      own += entry.value * entry.value;
      const Column& column = columns_[entry.index];
      const double* others = column.values.data();
      const double factor = -2 * entry.value;
      if (std::ssize(column.rows) == count) {
#pragma omp simd
        for (Index i = 0; i < count; ++i) values[i] += factor * others[i];
      } else {
        for (std::size_t i = 0; i < column.rows.size(); ++i) values[column.rows[i]] += factor * others[i];
      }
    }
    const double gamma = gamma_;
#pragma omp simd
    for (Index i = 0; i < count; ++i) values[i] = exponential(-gamma * at_least(values[i] + own, 0.0));
  });
}

}  // namespace faultsweep
