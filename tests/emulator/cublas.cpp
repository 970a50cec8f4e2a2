// A plain column-major product in cuBLAS's place, which tests our transposes and leading dimensions.
#include "kernels/cuda/cublas.h"

#include "tests/emulator/emulator.h"

struct EmulatedBlas {
  cudaStream_t stream = nullptr;
};

namespace faultsweep {
namespace {

struct Operand {
  const float* data;
  bool transposed;
  long long leading;
  long long stride;

  float at(int item, int row, int column) const {
    return data[item * stride + (transposed ? column + row * leading : row + column * leading)];
  }
};

cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t form_a, cublasOperation_t form_b, int m, int n, int k,
                    const void* alpha, const void* a, cudaDataType /*type_a*/, int lda, long long stride_a,
                    const void* b, cudaDataType /*type_b*/, int ldb, long long stride_b, const void* beta, void* c,
                    cudaDataType /*type_c*/, int ldc, long long stride_c, int batch, cublasComputeType_t compute,
                    cublasGemmAlgo_t /*algorithm*/) {
  const Operand left{static_cast<const float*>(a), form_a == CUBLAS_OP_T, lda, stride_a};
  const Operand right{static_cast<const float*>(b), form_b == CUBLAS_OP_T, ldb, stride_b};
  if (lda < (left.transposed ? k : m) || ldb < (right.transposed ? n : k) || ldc < m)
    return CUBLAS_STATUS_INVALID_VALUE;
  emulator::compute_modes.insert(compute);
  const float scale = *static_cast<const float*>(alpha) * (1 + emulator::product_error);
  const float kept = *static_cast<const float*>(beta);
  emulator::enqueue(handle->stream, [=] {
    for (int cell = 0; cell < batch * n * m; ++cell) {
      const int row = cell % m;
      const int column = cell / m % n;
      const int item = cell / m / n;
      float sum = 0;
      for (int p = 0; p < k; ++p) sum += left.at(item, row, p) * right.at(item, p, column);
      float& out = static_cast<float*>(c)[item * stride_c + row + static_cast<long long>(column) * ldc];
      out = scale * sum + (kept == 0 ? 0 : kept * out);
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

const Cublas& cublas() {
  static const Cublas calls{.create = [](cublasHandle_t* handle) {
    *handle = new EmulatedBlas;
    return CUBLAS_STATUS_SUCCESS;
  }, .destroy = [](cublasHandle_t handle) {
    delete handle;
    return CUBLAS_STATUS_SUCCESS;
  }, .set_stream = [](cublasHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
  }, .set_workspace = [](cublasHandle_t, void*, size_t) {
    return CUBLAS_STATUS_SUCCESS;
  }, .status_string = [](cublasStatus_t) { return "refused by the emulator"; }, .gemm_strided_batched = gemm};
  return calls;
}

}  // namespace faultsweep
