#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/view.h"

namespace faultsweep {

class Cpu;
class Gpu;

/// How a GPU computes matrix products. Buffers are float32 under all three.
enum class Precision : std::uint8_t { kFp32, kTf32, kBf16 };

/// A CPU, or one stream of a GPU. One thread uses it at a time; each trial has its own.
///
/// An op is a struct of views with `check()`, `run(Cpu&)` and `run(Gpu&)`.
class Device {
 public:
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  template <class Op>
  void run(const Op& op) {
    op.check();
    if constexpr (requires { op.flops(); }) product_flops += op.flops();
    if (gpu_ != nullptr) {
      op.run(*gpu_);
    } else {
      op.run(*cpu_);
    }
  }

  /// Does `work`, which only runs ops and zeroes memory. Calls with equal keys must run the same ops on the
  /// same views: a GPU records them as a graph and then replays it without calling `work`.
  virtual void replay(const std::vector<Index>& key, const std::function<void()>& work) = 0;
  /// Calls `work(device, range)` on ranges that cover [0, count), for a chain of ops that are each too small to share
  /// out. A CPU gives each range of `size` to one thread. A GPU takes them all as one.
  virtual void in_parts(Index count, Index size, const std::function<void(Device&, Range)>& work) = 0;
  /// The size to give a view of `live` rows. A GPU rounds up, so that a few graphs serve every batch.
  virtual Index capacity(Index live) const = 0;
  /// The time that the device spends on `work`.
  virtual double seconds(const std::function<void()>& work) = 0;
  virtual void synchronise() = 0;

  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;
  /// Copies within or between host and device memory. The host's side may be used as soon as it returns.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;

  bool is_gpu() const { return gpu_ != nullptr; }

  /// Uninitialised memory for the running op, valid until the next request.
  template <class T, class... Extents>
  View<T, sizeof...(Extents)> scratch(Extents... extents) {
    return {static_cast<T*>(scratch_bytes(sizeof(T) * (extents * ...))), {static_cast<Index>(extents)...}};
  }

  /// The arithmetic of the matrix products run so far, which is what sets a model's limit.
  Index product_flops = 0;
  Precision precision = Precision::kFp32;
  /// CPU threads for each op. Any thread may change it at any time: results do not depend on it.
  std::atomic<int> threads = 1;

 protected:
  Device(Cpu* cpu, Gpu* gpu) : cpu_(cpu), gpu_(gpu) {}
  void release_scratch() noexcept { release(scratch_); }

 private:
  void* scratch_bytes(std::size_t bytes);

  Cpu* cpu_;
  Gpu* gpu_;
  void* scratch_ = nullptr;
  std::size_t scratch_size_ = 0;
};

struct Hardware {
  std::string name;
  std::size_t free_bytes = 0;
  int visible = 1;  ///< Devices of its kind that this process can see.
};

/// No usable GPU, with the reason.
struct NoGpu : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::unique_ptr<Device> open_cpu(int threads = 1);
Hardware describe_cpu();
/// The cores that this process may run on.
int available_threads();
/// Under OMP_PROC_BIND and its like, OpenMP pins the first thread of every team to one core, and so every trial of a
/// worker. It reads them before `main`, so this starts the program again without them.
void restart_if_threads_are_pinned(char** arguments);
/// Ends the threads that the calling thread's ops have started. While a process has more of them than cores, idle or
/// not, OpenMP puts them all to sleep between ops, and small ops take several times as long.
void dismiss_threads();

/// Both throw NoGpu without that GPU, its driver or cuBLAS, and in a build without CUDA.
std::unique_ptr<Device> open_gpu(int ordinal);
Hardware describe_gpu(int ordinal);

}  // namespace faultsweep
