// The CPU's recurrence in cuDNN's place. It tests our packing of the rows, our use of an opaque weight space and the
// order of our calls. Its weight space is laid out unlike ours on purpose.
#include "kernels/cuda/cudnn.h"

#include <algorithm>
#include <numeric>

#include "kernels/ops/ragged_plan.h"
#include "kernels/ops/recurrence.h"

// NOLINTBEGIN(readability-*): these names are NVIDIA's.
using namespace faultsweep;

struct cudnnContext {
  cudaStream_t stream = nullptr;
};
struct cudnnTensorStruct {};
struct cudnnDropoutStruct {};
struct cudnnRNNDataStruct {
  std::vector<int> lengths;
};
struct cudnnRNNStruct {
  Cell cell;
  Index dim;
  Index units;

  Index width() const { return gates_in(cell) * units; }
  Index floats() const { return width() * (2 + units + dim); }
  template <class T>
  CellWeights<T> in(T* space) const {
    return {{space + width() * (2 + units), {width(), dim}},
            {space + 2 * width(), {width(), units}},
            {space, {2, width()}}};
  }
};

namespace {

cudnnStatus_t unless(bool fault) { return fault ? CUDNN_STATUS_BAD_PARAM : CUDNN_STATUS_SUCCESS; }

Index rows_in(const std::vector<int>& lengths) { return std::accumulate(lengths.begin(), lengths.end(), Index{0}); }

/// The forward pass, with each packed row as a word of its own. The reserve space keeps x and the weights' gradient.
struct Pass {
  Pass(const cudnnRNNStruct& rnn, const std::vector<int>& lengths, const float* x, const void* weights) {
    std::vector<std::vector<int>> statements(lengths.size());
    for (int step = 0, row = 0; step < lengths[0]; ++step) {
      for (std::size_t i = 0; i < lengths.size() && lengths[i] > step; ++i) statements[i].push_back(row++);
    }
    for (const auto& statement : statements) plan.add(statement);
    const Index rows = rows_in(lengths);
    op = {rnn.cell,
          false,
          plan.send().ragged,
          {x, {rows, rnn.dim}},
          rnn.in(static_cast<const float*>(weights)),
          states.shaped(rows, rnn.units),
          &memory};
    cpu->run(op);
  }

  std::unique_ptr<Device> cpu = open_cpu();
  RaggedPlan plan{*cpu};
  RecurrenceMemory memory{*cpu};
  Buffer<float> states{*cpu};
  Recurrence op;
};

}  // namespace

#define FS_OBJECT(Name, Object)                                                                                     \
  cudnnStatus_t cudnnCreate##Name(struct Object** made) { return *made = new struct Object, CUDNN_STATUS_SUCCESS; } \
  cudnnStatus_t cudnnDestroy##Name(struct Object* made) { return delete made, CUDNN_STATUS_SUCCESS; }
FS_OBJECT(, cudnnContext)
FS_OBJECT(TensorDescriptor, cudnnTensorStruct)
FS_OBJECT(DropoutDescriptor, cudnnDropoutStruct)
FS_OBJECT(RNNDescriptor, cudnnRNNStruct)
FS_OBJECT(RNNDataDescriptor, cudnnRNNDataStruct)

const char* cudnnGetErrorString(cudnnStatus_t) { return "refused by the emulator"; }
cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) { return unless(!(handle->stream = stream)); }
cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t, Only, int rank, const int*, const int*) {
  return unless(rank != 3);
}
cudnnStatus_t cudnnSetDropoutDescriptor(cudnnDropoutDescriptor_t, cudnnHandle_t, float rate, void*, size_t,
                                        unsigned long long) {
  return unless(rate != 0);
}

cudnnStatus_t cudnnSetRNNDescriptor_v8(cudnnRNNDescriptor_t rnn, Only, cudnnRNNMode_t mode, Only, Only, Only, Only,
                                       Only, cudnnMathType_t, int dim, int units, int projected, int layers,
                                       cudnnDropoutDescriptor_t, Only) {
  *rnn = {mode == CUDNN_LSTM ? Cell::kLstm : Cell::kGru, dim, units};
  return unless(projected != units || layers != 1);
}

cudnnStatus_t cudnnSetRNNDataDescriptor(cudnnRNNDataDescriptor_t data, Only, Only, int longest, int batch, int,
                                        const int* lengths, void*) {
  data->lengths.assign(lengths, lengths + batch);
  return unless(!std::ranges::is_sorted(data->lengths, std::greater()) || lengths[0] != longest ||
                lengths[batch - 1] < 1);
}

cudnnStatus_t cudnnGetRNNWeightSpaceSize(cudnnHandle_t, cudnnRNNDescriptor_t rnn, size_t* bytes) {
  *bytes = 4 * rnn->floats();
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetRNNWeightParams(cudnnHandle_t, cudnnRNNDescriptor_t rnn, int layer, size_t, const void* space,
                                      int id, cudnnTensorDescriptor_t, void** matrix, cudnnTensorDescriptor_t,
                                      void** bias) {
  const CellWeights<float> all = rnn->in(static_cast<float*>(const_cast<void*>(space)));
  const Index gates = gates_in(rnn->cell);
  *matrix = (id < gates ? all.input : all.hidden)[id % gates * rnn->units].data;
  *bias = all.biases.data + id * rnn->units;
  return unless(layer != 0 || id >= 2 * gates);
}

cudnnStatus_t cudnnGetRNNTempSpaceSizes(cudnnHandle_t, cudnnRNNDescriptor_t rnn, Only, cudnnRNNDataDescriptor_t data,
                                        size_t* work, size_t* reserve) {
  *work = 12;
  *reserve = 4 * (rnn->floats() + rows_in(data->lengths) * rnn->dim);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnRNNForward(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, Only, const int* lengths,
                              cudnnRNNDataDescriptor_t data, const void* x, cudnnRNNDataDescriptor_t, void* y,
                              cudnnTensorDescriptor_t, const void*, void*, cudnnTensorDescriptor_t, const void*, void*,
                              size_t, const void* weights, size_t, void*, size_t, void* reserve) {
  const Pass pass(*rnn, data->lengths, static_cast<const float*>(x), weights);
  std::copy_n(pass.op.vectors.data, pass.op.vectors.size(), static_cast<float*>(reserve) + rnn->floats());
  for (Index token = 0; token < pass.op.ragged.tokens(); ++token)
    std::copy_n(pass.op.states[token].data, rnn->units,
                static_cast<float*>(y) + pass.op.ragged.word_of[token] * rnn->units);
  return unless(!std::equal(data->lengths.begin(), data->lengths.end(), lengths) ||
                cudaStreamSynchronize(handle->stream) != cudaSuccess);
}

cudnnStatus_t cudnnRNNBackwardData_v8(cudnnHandle_t, cudnnRNNDescriptor_t rnn, const int*,
                                      cudnnRNNDataDescriptor_t data, const void*, const void* d_y,
                                      cudnnRNNDataDescriptor_t, void* d_x, cudnnTensorDescriptor_t, const void*,
                                      const void*, void*, cudnnTensorDescriptor_t, const void*, const void*, void*,
                                      size_t, const void* weights, size_t, void*, size_t, void* reserve) {
  auto* kept = static_cast<float*>(reserve);
  const Pass pass(*rnn, data->lengths, kept + rnn->floats(), weights);
  for (Index token = 0; token < pass.op.ragged.tokens(); ++token)
    std::copy_n(static_cast<const float*>(d_y) + pass.op.ragged.word_of[token] * rnn->units, rnn->units,
                pass.op.states[token].data);
  pass.cpu->run(
      RecurrenceBackward{pass.op, pass.op.states, rnn->in(kept), {static_cast<float*>(d_x), pass.op.vectors.shape}});
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnRNNBackwardWeights_v8(cudnnHandle_t, cudnnRNNDescriptor_t rnn, Only, const int*,
                                         cudnnRNNDataDescriptor_t, const void*, cudnnTensorDescriptor_t, const void*,
                                         cudnnRNNDataDescriptor_t, const void*, size_t, void* d_weights, size_t, void*,
                                         size_t, void* reserve) {
  for (Index i = 0; i < rnn->floats(); ++i) static_cast<float*>(d_weights)[i] += static_cast<float*>(reserve)[i];
  return CUDNN_STATUS_SUCCESS;
}
// NOLINTEND(readability-*)

const Cudnn& faultsweep::cudnn() {
#define FS_ADDRESS(name) &::name,
  static const Cudnn calls{FS_CUDNN_CALLS(FS_ADDRESS)};
  return calls;
}
