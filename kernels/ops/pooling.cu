#include "kernels/cuda/launch.cuh"
#include "kernels/ops/pooling.h"

namespace faultsweep {

void KMax::run(Gpu& gpu) const { launch_rows(gpu, *this); }
void KMaxBackward::run(Gpu& gpu) const { launch_rows(gpu, *this); }

}  // namespace faultsweep
