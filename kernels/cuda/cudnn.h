#pragma once

#include <cudnn.h>

namespace faultsweep {

/// The cuDNN calls that we make: its v8 RNN API, and the descriptors that it takes.
// clang-format off
#define FS_CUDNN_CALLS(CALL)                                                                                \
  CALL(cudnnCreate) CALL(cudnnDestroy) CALL(cudnnSetStream) CALL(cudnnGetErrorString)                       \
  CALL(cudnnCreateTensorDescriptor) CALL(cudnnDestroyTensorDescriptor) CALL(cudnnSetTensorNdDescriptor)     \
  CALL(cudnnCreateDropoutDescriptor) CALL(cudnnDestroyDropoutDescriptor) CALL(cudnnSetDropoutDescriptor)    \
  CALL(cudnnCreateRNNDescriptor) CALL(cudnnDestroyRNNDescriptor) CALL(cudnnSetRNNDescriptor_v8)             \
  CALL(cudnnCreateRNNDataDescriptor) CALL(cudnnDestroyRNNDataDescriptor) CALL(cudnnSetRNNDataDescriptor)    \
  CALL(cudnnGetRNNWeightSpaceSize) CALL(cudnnGetRNNWeightParams) CALL(cudnnGetRNNTempSpaceSizes)            \
  CALL(cudnnRNNForward) CALL(cudnnRNNBackwardData_v8) CALL(cudnnRNNBackwardWeights_v8)
// clang-format on

struct Cudnn {
#define FS_MEMBER(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  FS_CUDNN_CALLS(FS_MEMBER)
#undef FS_MEMBER
};

/// Loads the library on first use. Throws NoGpu if it is missing.
const Cudnn& cudnn();

}  // namespace faultsweep
