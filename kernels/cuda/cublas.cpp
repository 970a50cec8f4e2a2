#include "kernels/cuda/cublas.h"

#include "kernels/cuda/library.h"

namespace faultsweep {

const Cublas& cublas() {
  static const Cublas loaded = [] {
    const Library library("cublas", CUBLAS_VER_MAJOR);
    Cublas calls{};
    FS_BIND(library, calls.create, cublasCreate_v2);
    FS_BIND(library, calls.destroy, cublasDestroy_v2);
    FS_BIND(library, calls.set_stream, cublasSetStream_v2);
    FS_BIND(library, calls.set_workspace, cublasSetWorkspace_v2);
    FS_BIND(library, calls.status_string, cublasGetStatusString);
    FS_BIND(library, calls.gemm_strided_batched, cublasGemmStridedBatchedEx);
    return calls;
  }();
  return loaded;
}

}  // namespace faultsweep
