#include "kernels/cuda/launch.cuh"
#include "kernels/ops/loss.h"

namespace faultsweep {

void Loss::run(Gpu& gpu) const { launch_warps(gpu, *this); }

}  // namespace faultsweep
