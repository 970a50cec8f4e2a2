#include "kernels/ops/wide_mix.h"

#include "kernels/cpu/cpu.h"

namespace faultsweep {

void WideMix::check() const {
  expect(projections.shape[1] == taps() * width() && maps.shape[0] == spans(ragged, taps()).rows());
}

void WideMix::run(Cpu& cpu) const { cpu.for_rows(*this, 16 * taps() * ragged.mean_length()); }

void WideMixBackward::check() const {
  forward.check();
  expect_shape(d_projections, {forward.ragged.words(), forward.projections.shape[1]});
}

void WideMixBackward::run(Cpu& cpu) const { cpu.for_rows(*this, 48); }

}  // namespace faultsweep
