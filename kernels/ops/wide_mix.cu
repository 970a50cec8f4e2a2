#include "kernels/cuda/launch.cuh"
#include "kernels/ops/wide_mix.h"

namespace faultsweep {

void WideMix::run(Gpu& gpu) const { launch_rows(gpu, *this); }
void WideMixBackward::run(Gpu& gpu) const { launch_rows(gpu, *this); }

}  // namespace faultsweep
