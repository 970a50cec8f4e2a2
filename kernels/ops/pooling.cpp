#include "kernels/ops/pooling.h"

#include "kernels/cpu/cpu.h"

namespace faultsweep {

void KMax::check() const {
  expect(from.statements() == to.statements() && values.shape[0] == from.rows());
  expect_shape(pooled, {to.rows(), width()});
  expect_shape(chosen, pooled.shape);
}

void KMax::run(Cpu& cpu) const { cpu.for_rows(*this, 16 * from.mean_length() * to.mean_length()); }

void KMaxBackward::check() const {
  expect_shape(d_pooled, forward.pooled.shape);
  expect_shape(d_values, forward.values.shape);
}

void KMaxBackward::run(Cpu& cpu) const { cpu.for_rows(*this, 64 * forward.to.mean_length()); }

}  // namespace faultsweep
