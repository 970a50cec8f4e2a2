#include "kernels/cuda/cudnn.h"

#include "kernels/cuda/library.h"

namespace faultsweep {

const Cudnn& cudnn() {
  static const Cudnn loaded = [] {
    const Library library("cudnn", CUDNN_MAJOR);
    Cudnn calls{};
#define FS_BIND_CALL(name) FS_BIND(library, calls.name, name);
    FS_CUDNN_CALLS(FS_BIND_CALL)
#undef FS_BIND_CALL
    return calls;
  }();
  return loaded;
}

}  // namespace faultsweep
