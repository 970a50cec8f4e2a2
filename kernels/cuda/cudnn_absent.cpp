// Stands in for recurrence.cu in a CUDA build without cuDNN's headers.
#include "kernels/ops/recurrence.h"

namespace faultsweep {

constexpr const char* kReason = "this build has no cuDNN, which recurrent layers need on a GPU; use --device cpu";

void Recurrence::run(Gpu& /*gpu*/) const { throw NoGpu(kReason); }
void RecurrenceBackward::run(Gpu& /*gpu*/) const { throw NoGpu(kReason); }

}  // namespace faultsweep
