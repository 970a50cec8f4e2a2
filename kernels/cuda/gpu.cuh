#pragma once

#include <cuda_runtime.h>

#include <map>

#include "kernels/cuda/cublas.h"
#include "kernels/device.h"

namespace faultsweep {

/// Throws if a call failed: std::bad_alloc for memory, and otherwise an error that names `what`.
void must(cudaError_t status, const char* what);
void must(cublasStatus_t status, const char* what);

/// One stream, with a cuBLAS handle, a workspace and graphs of its own.
class Gpu final : public Device {
 public:
  explicit Gpu(int ordinal);
  ~Gpu() override;

  cudaStream_t stream() const { return stream_.get(); }
  cublasHandle_t blas();
  /// This stream's cuDNN handle, which `make` creates when it is first needed.
  void* dnn(const std::function<std::shared_ptr<void>()>& make);

  void replay(const std::vector<Index>& key, const std::function<void()>& work) override;
  void in_parts(Index count, Index /*size*/, const std::function<void(Device&, Range)>& work) override {
    work(*this, {0, count});
  }
  Index capacity(Index live) const override;
  double seconds(const std::function<void()>& work) override;
  void synchronise() override;
  void* allocate(std::size_t bytes) override;
  void release(void* memory) noexcept override;
  void zero(void* memory, std::size_t bytes) override;
  void upload(void* to, const void* from, std::size_t bytes) override;
  void download(void* to, const void* from, std::size_t bytes) override;

 private:
  template <class Handle, class Status = cudaError_t>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Status (*)(Handle)>;

  struct Step {
    Index flops;
    Owned<cudaGraphExec_t> graph{nullptr, &cudaGraphExecDestroy};  ///< Null if it has run only once.
  };

  Owned<cudaGraphExec_t> record(const std::function<void()>& work);

  Owned<cudaStream_t> stream_{nullptr, &cudaStreamDestroy};
  Owned<cublasHandle_t, cublasStatus_t> blas_{nullptr, nullptr};
  void* blas_workspace_ = nullptr;
  std::shared_ptr<void> dnn_;
  /// Graphs hold addresses, so releasing any memory drops them all.
  std::map<std::vector<Index>, Step> steps_;
  bool recording_ = false;
};

}  // namespace faultsweep
