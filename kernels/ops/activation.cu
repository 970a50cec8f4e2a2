#include "kernels/cuda/launch.cuh"
#include "kernels/ops/activation.h"

namespace faultsweep {

void Activate::run(Gpu& gpu) const { launch_rows(gpu, *this); }
void ActivateBackward::run(Gpu& gpu) const { launch_rows(gpu, *this); }
void Probabilities::run(Gpu& gpu) const { launch_warps(gpu, *this); }
void ProbabilitiesBackward::run(Gpu& gpu) const { launch_warps(gpu, *this); }

}  // namespace faultsweep
