#include <bit>
#include <mutex>
#include <new>
#include <shared_mutex>

#include "kernels/buffer.h"
#include "kernels/cuda/gpu.cuh"
#include "kernels/ops/probes.h"

namespace faultsweep {
namespace {

/// Making or destroying a cuBLAS or cuDNN handle may synchronise the whole device, which breaks any thread's capture.
std::shared_mutex capture_gate;

void select_gpu(int ordinal) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) throw NoGpu("no NVIDIA driver, or one too old for this build");
  if (status != cudaSuccess) throw NoGpu(cudaGetErrorString(status));
  if (ordinal >= count) {
    throw NoGpu("there is no GPU " + std::to_string(ordinal) + " among the " + std::to_string(count) +
                " visible, which count from 0");
  }
  const cudaError_t selected = cudaSetDevice(ordinal);
  if (selected != cudaSuccess) throw NoGpu(cudaGetErrorString(selected));
  cublas();
}

/// Sets the GPU up for many trials at once, and runs a kernel: the build may have no code for this card or driver.
void prepare_gpu(int ordinal) {
  // By default a waiting thread spins, and there are more of those than cores.
  must(cudaSetDeviceFlags(cudaDeviceScheduleYield), "set its scheduling");
  // By default freed memory goes back to the driver at every synchronisation.
  cudaMemPool_t pool = nullptr;
  std::uint64_t keep_all = UINT64_MAX;
  must(cudaDeviceGetDefaultMemPool(&pool, ordinal), "find its memory pool");
  must(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all), "set up its memory pool");
  Gpu gpu(ordinal);
  Buffer<float> memory(gpu);
  gpu.run(Increment{memory.zeros(1)});
  gpu.synchronise();
}

}  // namespace

void must(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, or Thrust would report it again in the next trial on this thread.
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw std::runtime_error(std::string("CUDA failed to ") + what + ": " + cudaGetErrorString(status));
}

void must(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS failed to ") + what + ": " + cublas().status_string(status));
}

Gpu::Gpu(int ordinal) : Device(nullptr, this) {
  select_gpu(ordinal);
  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  stream_.reset(stream);
}

Gpu::~Gpu() {
  release_scratch();
  release(blas_workspace_);
  cudaStreamSynchronize(stream());
  const std::scoped_lock no_captures(capture_gate);
  blas_.reset();
  dnn_.reset();
}

void* Gpu::dnn(const std::function<std::shared_ptr<void>()>& make) {
  if (dnn_ != nullptr) return dnn_.get();
  const std::scoped_lock no_captures(capture_gate);
  return (dnn_ = make()).get();
}

cublasHandle_t Gpu::blas() {
  if (blas_ != nullptr) return blas_.get();
  constexpr std::size_t kWorkspaceBytes = 32 << 20;  // What cuBLAS asks for on Hopper, the most of any card.
  if (blas_workspace_ == nullptr) blas_workspace_ = allocate(kWorkspaceBytes);
  const std::scoped_lock no_captures(capture_gate);
  cublasHandle_t created = nullptr;
  must(cublas().create(&created), "start");
  Owned<cublasHandle_t, cublasStatus_t> handle(created, cublas().destroy);
  // In this order: setting the stream resets the workspace.
  must(cublas().set_stream(created, stream()), "set its stream");
  must(cublas().set_workspace(created, blas_workspace_, kWorkspaceBytes), "set its workspace");
  blas_ = std::move(handle);  // Only now: a handle left on the default stream would race with ours.
  return created;
}

void Gpu::replay(const std::vector<Index>& key, const std::function<void()>& work) {
  const Index flops_before = product_flops;
  const auto known = steps_.find(key);
  if (known == steps_.end()) {
    work();  // The first time, buffers may grow.
    steps_.emplace(key, Step{product_flops - flops_before});
    return;
  }
  Step& step = known->second;
  if (step.graph == nullptr) step.graph = record(work);
  product_flops = flops_before + step.flops;
  must(cudaGraphLaunch(step.graph.get(), stream()), "launch a graph");
}

Gpu::Owned<cudaGraphExec_t> Gpu::record(const std::function<void()>& work) {
  const std::shared_lock capturing(capture_gate);
  must(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal), "start a capture");
  recording_ = true;
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  recording_ = false;
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream(), &captured);
  const Owned<cudaGraph_t> graph(captured, &cudaGraphDestroy);
  if (failure) std::rethrow_exception(failure);
  must(status, "capture a graph");
  cudaGraphExec_t executable = nullptr;
  must(cudaGraphInstantiateWithFlags(&executable, graph.get(), 0), "instantiate a graph");
  return {executable, &cudaGraphExecDestroy};
}

Index Gpu::capacity(Index live) const {
  // Four sizes to each doubling: an eighth of the rows are spare on average.
  const auto step = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(live)) / 4);
  return round_up(live, std::max<Index>(step, 16));
}

double Gpu::seconds(const std::function<void()>& work) {
  const auto mark = [&] {
    cudaEvent_t created = nullptr;
    must(cudaEventCreate(&created), "create an event");
    Owned<cudaEvent_t> event(created, &cudaEventDestroy);
    must(cudaEventRecord(created, stream()), "record an event");
    return event;
  };
  const auto start = mark();
  work();
  const auto end = mark();
  must(cudaEventSynchronize(end.get()), "wait for an event");
  float milliseconds = 0;
  must(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "time two events");
  return milliseconds / 1e3;
}

void Gpu::synchronise() { must(cudaStreamSynchronize(stream()), "finish its work"); }

void* Gpu::allocate(std::size_t bytes) {
  if (recording_) throw std::logic_error("a replayed step allocated memory");
  void* memory = nullptr;
  must(cudaMallocAsync(&memory, std::max<std::size_t>(bytes, 1), stream()), "allocate");
  return memory;
}

void Gpu::release(void* memory) noexcept {
  if (memory == nullptr) return;
  if (!recording_) steps_.clear();  // While recording, the allocation that follows ends the capture.
  cudaFreeAsync(memory, stream());
}

void Gpu::zero(void* memory, std::size_t bytes) { must(cudaMemsetAsync(memory, 0, bytes, stream()), "zero"); }

// A copy from pageable memory returns once the source has been staged, so the host may reuse it at once.
void Gpu::upload(void* to, const void* from, std::size_t bytes) {
  must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()), "upload");
}

void Gpu::download(void* to, const void* from, std::size_t bytes) {
  must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream()), "download");
  synchronise();
}

std::unique_ptr<Device> open_gpu(int ordinal) { return std::make_unique<Gpu>(ordinal); }

Hardware describe_gpu(int ordinal) {
  select_gpu(ordinal);
  cudaDeviceProp properties{};
  must(cudaGetDeviceProperties(&properties, ordinal), "describe the GPU");
  const std::string name = properties.name;
  if (properties.major * 10 + properties.minor < 75) throw NoGpu(name + " is older than compute capability 7.5");
  try {
    prepare_gpu(ordinal);
  } catch (const std::exception& error) {
    throw NoGpu(name + " is not usable: " + error.what());
  }
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  must(cudaMemGetInfo(&free_bytes, &total_bytes), "measure its memory");
  int count = 0;
  must(cudaGetDeviceCount(&count), "count the GPUs");
  return {name, free_bytes, count};
}

}  // namespace faultsweep
