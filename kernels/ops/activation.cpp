#include "kernels/ops/activation.h"

#include "kernels/cpu/cpu.h"

namespace faultsweep {

void Activate::check() const {
  expect_shape(x, {spans.rows(), width()});
  expect_shape(y, x.shape);
}

void Activate::run(Cpu& cpu) const { cpu.for_rows(*this, 32 * spans.mean_length()); }

void ActivateBackward::check() const {
  expect_shape(gradient, forward.x.shape);
  expect_shape(d_bias, {rows(), width()});
}

void ActivateBackward::run(Cpu& cpu) const { cpu.for_rows(*this, 32 * forward.spans.mean_length()); }

void Probabilities::check() const {
  expect_shape(logits, {scores.shape[0], bias.size()});
  expect_shape(scores, logits.shape);
}

void Probabilities::run(Cpu& cpu) const { cpu.for_each(*this, 128 * bias.size()); }

void ProbabilitiesBackward::check() const {
  expect_shape(d_scores, forward.scores.shape);
  expect_shape(d_logits, forward.scores.shape);
}

void ProbabilitiesBackward::run(Cpu& cpu) const { cpu.for_each(*this, 64 * d_scores.shape[1]); }

}  // namespace faultsweep
