// Runs the real .cu sources on the host, with a block's threads as fibers that yield at barriers and shuffles.
// New memory and shared memory hold NaNs, buffers lie between guard zones, and sm_75's limits apply.
// It proves arithmetic and indexing, and that a recorded step replays. It proves nothing about speed, streams or
// cuBLAS.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <set>

namespace faultsweep::emulator {

/// Whether blocks and threads run last to first. A missing barrier gives a wrong result in at least one order.
inline bool reversed = false;

/// How many there seem to be, and a share by which every product is wrong.
inline int gpus = 1;
inline float product_error = 0;

/// Graphs launched so far.
inline long replays = 0;
/// Those that products have asked for. All are computed in float32.
inline std::set<cublasComputeType_t> compute_modes;

/// Does the work now, or records it if the stream is capturing.
void enqueue(cudaStream_t stream, const std::function<void()>& work);

/// Reports a fault that a GPU would show as a hang or as corruption.
[[noreturn]] void fail(const char* fault);

}  // namespace faultsweep::emulator
