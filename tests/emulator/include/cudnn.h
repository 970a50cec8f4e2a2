// The part of cuDNN that our code names. See tests/emulator/cudnn.cpp.
#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN: these names are NVIDIA's.
using cudnnHandle_t = struct cudnnContext*;
using cudnnTensorDescriptor_t = struct cudnnTensorStruct*;
using cudnnDropoutDescriptor_t = struct cudnnDropoutStruct*;
using cudnnRNNDescriptor_t = struct cudnnRNNStruct*;
using cudnnRNNDataDescriptor_t = struct cudnnRNNDataStruct*;

enum cudnnStatus_t { CUDNN_STATUS_SUCCESS, CUDNN_STATUS_BAD_PARAM };
enum cudnnMathType_t { CUDNN_DEFAULT_MATH, CUDNN_FMA_MATH };
enum cudnnRNNMode_t { CUDNN_LSTM, CUDNN_GRU };
/// Each of these is the only value that we use of its own enumeration.
enum Only {
  CUDNN_DATA_FLOAT,
  CUDNN_RNN_ALGO_STANDARD,
  CUDNN_RNN_DOUBLE_BIAS,
  CUDNN_UNIDIRECTIONAL,
  CUDNN_LINEAR_INPUT,
  CUDNN_RNN_PADDED_IO_DISABLED,
  CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED,
  CUDNN_FWD_MODE_TRAINING,
  CUDNN_WGRAD_MODE_ADD
};

#define FS_OBJECT(Name, Handle)             \
  cudnnStatus_t cudnnCreate##Name(Handle*); \
  cudnnStatus_t cudnnDestroy##Name(Handle);
FS_OBJECT(, cudnnHandle_t)
FS_OBJECT(TensorDescriptor, cudnnTensorDescriptor_t)
FS_OBJECT(DropoutDescriptor, cudnnDropoutDescriptor_t)
FS_OBJECT(RNNDescriptor, cudnnRNNDescriptor_t)
FS_OBJECT(RNNDataDescriptor, cudnnRNNDataDescriptor_t)
#undef FS_OBJECT

const char* cudnnGetErrorString(cudnnStatus_t);
cudnnStatus_t cudnnSetStream(cudnnHandle_t, cudaStream_t);
cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t, Only, int, const int*, const int*);
cudnnStatus_t cudnnSetDropoutDescriptor(cudnnDropoutDescriptor_t, cudnnHandle_t, float, void*, size_t,
                                        unsigned long long);
cudnnStatus_t cudnnSetRNNDescriptor_v8(cudnnRNNDescriptor_t, Only, cudnnRNNMode_t, Only, Only, Only, Only, Only,
                                       cudnnMathType_t, int, int, int, int, cudnnDropoutDescriptor_t, Only);
cudnnStatus_t cudnnSetRNNDataDescriptor(cudnnRNNDataDescriptor_t, Only, Only, int, int, int, const int*, void*);
cudnnStatus_t cudnnGetRNNWeightSpaceSize(cudnnHandle_t, cudnnRNNDescriptor_t, size_t*);
cudnnStatus_t cudnnGetRNNWeightParams(cudnnHandle_t, cudnnRNNDescriptor_t, int, size_t, const void*, int,
                                      cudnnTensorDescriptor_t, void**, cudnnTensorDescriptor_t, void**);
cudnnStatus_t cudnnGetRNNTempSpaceSizes(cudnnHandle_t, cudnnRNNDescriptor_t, Only, cudnnRNNDataDescriptor_t, size_t*,
                                        size_t*);
cudnnStatus_t cudnnRNNForward(cudnnHandle_t, cudnnRNNDescriptor_t, Only, const int*, cudnnRNNDataDescriptor_t,
                              const void*, cudnnRNNDataDescriptor_t, void*, cudnnTensorDescriptor_t, const void*, void*,
                              cudnnTensorDescriptor_t, const void*, void*, size_t, const void*, size_t, void*, size_t,
                              void*);
cudnnStatus_t cudnnRNNBackwardData_v8(cudnnHandle_t, cudnnRNNDescriptor_t, const int*, cudnnRNNDataDescriptor_t,
                                      const void*, const void*, cudnnRNNDataDescriptor_t, void*,
                                      cudnnTensorDescriptor_t, const void*, const void*, void*, cudnnTensorDescriptor_t,
                                      const void*, const void*, void*, size_t, const void*, size_t, void*, size_t,
                                      void*);
cudnnStatus_t cudnnRNNBackwardWeights_v8(cudnnHandle_t, cudnnRNNDescriptor_t, Only, const int*,
                                         cudnnRNNDataDescriptor_t, const void*, cudnnTensorDescriptor_t, const void*,
                                         cudnnRNNDataDescriptor_t, const void*, size_t, void*, size_t, void*, size_t,
                                         void*);
// NOLINTEND
