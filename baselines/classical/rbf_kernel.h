#pragma once

#include "baselines/classical/features.h"

namespace faultsweep {

/// exp(−γ ‖x − y‖²) between any row x and each of some fixed rows y.
/// LIBSVM merges x with each y in turn. Going by feature, in vector code, is several times quicker.
class RbfKernel {
 public:
  RbfKernel() = default;
  RbfKernel(const SparseRows& fixed, Index width, double gamma);

  Index size() const { return std::ssize(squares_); }
  /// Fills `size()` values.
  void against(std::span<const Entry> row, double* values) const;

 private:
  struct Column {
    std::vector<int> rows;
    std::vector<double> values;
  };

  double gamma_ = 0;
  std::vector<double> squares_;
  std::vector<Column> columns_;
};

}  // namespace faultsweep
