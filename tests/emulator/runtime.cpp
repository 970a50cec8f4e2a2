#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <vector>

#include "kernels/stopwatch.h"
#include "tests/emulator/emulator.h"

struct EmulatedGraph {
  std::vector<std::function<void()>> nodes;
};
struct EmulatedStream {
  std::optional<EmulatedGraph> capture;
};
struct EmulatedEvent {
  faultsweep::Stopwatch since;
};

namespace {

using faultsweep::emulator::enqueue;

constexpr std::size_t kGuard = 1024;
constexpr unsigned char kPoison = 0xFF;  // A NaN as a float or a double, and −1 as an index.
std::map<void*, std::vector<unsigned char>> allocations;

/// What would read back or allocate is refused during a capture.
cudaError_t outside_capture(cudaStream_t stream, const std::function<void()>& work) {
  if (stream->capture) return cudaErrorInvalidValue;
  work();
  return cudaSuccess;
}

template <class T>
cudaError_t set(T* out, T value) {
  *out = value;
  return cudaSuccess;
}

template <class T>
cudaError_t destroy(T* object) {
  delete object;
  return cudaSuccess;
}

}  // namespace

void faultsweep::emulator::enqueue(cudaStream_t stream, const std::function<void()>& work) {
  if (stream->capture) {
    stream->capture->nodes.push_back(work);
  } else {
    work();
  }
}

cudaError_t cudaGetDeviceCount(int* count) { return set(count, faultsweep::emulator::gpus); }
cudaError_t cudaSetDevice(int /*ordinal*/) { return cudaSuccess; }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  return set(properties, {ordinal == 0 ? "emulator 0" : "emulator 1", 7, 5});
}
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) { return set(free, *total = size_t{1} << 30); }
cudaError_t cudaSetDeviceFlags(unsigned /*flags*/) { return cudaSuccess; }
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* /*pool*/, int /*ordinal*/) { return cudaSuccess; }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/, void* /*value*/) {
  return cudaSuccess;
}
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t /*status*/) { return "refused by the emulator"; }

cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t stream) {
  return outside_capture(stream, [&] {
    std::vector<unsigned char> block(bytes + 2 * kGuard, kPoison);
    *memory = block.data() + kGuard;
    allocations[*memory] = std::move(block);
  });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t /*stream*/) {
  const std::vector<unsigned char>& block = allocations.at(memory);
  const auto untouched = [](const auto& guard) { return std::count(guard, guard + kGuard, kPoison) == kGuard; };
  if (!untouched(block.begin()) || !untouched(block.rbegin()))
    faultsweep::emulator::fail("a kernel wrote outside a buffer");
  allocations.erase(memory);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  enqueue(stream, [=] { std::memset(memory, value, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  return outside_capture(stream, [&] { std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to)); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return set(stream, new EmulatedStream);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return outside_capture(stream, [] {});
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return outside_capture(stream, [&] { stream->capture.emplace(); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (!stream->capture) return cudaErrorInvalidValue;
  *graph = new EmulatedGraph(std::move(*stream->capture));
  stream->capture.reset();
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  return set(executable, new EmulatedGraph(*graph));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  ++faultsweep::emulator::replays;
  for (const auto& node : executable->nodes) enqueue(stream, node);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return destroy(executable); }

cudaError_t cudaEventCreate(cudaEvent_t* event) { return set(event, new EmulatedEvent); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) { return set(event, {}); }
cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) { return cudaSuccess; }
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return set(milliseconds, static_cast<float>(1e3 * (start->since.seconds() - end->since.seconds())));
}
