// cuDNN runs the layer. This lays the tokens and the weights out as it wants them, and its results as we do.
#include <numeric>

#include "kernels/cuda/cudnn.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/ops/gather.h"
#include "kernels/ops/ragged_plan.h"
#include "kernels/ops/recurrence.h"

namespace faultsweep {
namespace {

void must(cudnnStatus_t status, const char* what) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuDNN failed to ") + what + ": " + cudnn().cudnnGetErrorString(status));
}

template <class Object>
using Descriptor = std::unique_ptr<Object, cudnnStatus_t (*)(Object*)>;

template <class Object>
Descriptor<Object> created(cudnnStatus_t (*create)(Object**), cudnnStatus_t (*destroy)(Object*)) {
  Object* object = nullptr;
  must(create(&object), "start");
  return {object, destroy};
}

auto tensor_descriptor() { return created(cudnn().cudnnCreateTensorDescriptor, cudnn().cudnnDestroyTensorDescriptor); }

/// Copies, or with `accumulate` adds, runs of floats in one launch.
struct Copies {
  struct Piece {
    const float* from;
    float* to;
    Index size;
  };
  std::array<Piece, 16> pieces{};
  int used = 0;
  bool accumulate = false;

  Index count() const { return std::ranges::max(pieces, {}, &Piece::size).size; }
  FS_SHARED void at(Index i) const {
    for (int p = 0; p < used; ++p) {
      if (i < pieces[p].size) pieces[p].to[i] = pieces[p].from[i] + (accumulate ? pieces[p].to[i] : 0);
    }
  }
};

/// One batch as cuDNN sees it: step after step, and within a step the longest statement first.
class Layer {
 public:
  Layer(Gpu& gpu, const Recurrence& op) : gpu_(gpu), op_(op) {
    handle = static_cast<cudnnHandle_t>(gpu.dnn([&] {
      auto made = created(cudnn().cudnnCreate, cudnn().cudnnDestroy);
      must(cudnn().cudnnSetStream(made.get(), gpu.stream()), "set its stream");
      return std::shared_ptr<void>(std::move(made));
    }));
    describe();
    const std::vector<int>& all = op.memory->lengths;
    const Index rows = std::accumulate(all.begin(), all.end(), Index{0});
    const Index dim = op.vectors.shape[1];
    // cuDNN wants each buffer aligned.
    const auto aligned = [](Index floats) { return round_up(floats, 64); };
    const auto floats = [&](std::size_t bytes) { return aligned(ceil_div(static_cast<Index>(bytes), 4)); };
    const Index tokens = op.ragged.tokens();
    float* next = op.memory->values
                      .shaped(2 * floats(weight_bytes) + floats(work_bytes) + 3 * aligned(tokens * dim) +
                              2 * aligned(tokens * op.units()) + aligned(op.vectors.size()))
                      .data;
    const auto take = [&](Index count) { return std::exchange(next, next + aligned(count)); };
    weights = take(floats(weight_bytes));
    d_weights = take(floats(weight_bytes));
    work = take(floats(work_bytes));
    x = {take(tokens * dim), {rows, dim}};
    d_x = {take(tokens * dim), {rows, dim}};
    y = {take(tokens * op.units()), {rows, op.units()}};
    d_y = {take(tokens * op.units()), {rows, op.units()}};
    by_token = {take(tokens * dim), {tokens, dim}};
    by_word = {take(op.vectors.size()), op.vectors.shape};
    reserve = op.memory->reserve.shaped(floats(reserve_bytes)).data;
    const Indices indices = op.memory->indices.shaped(2 * tokens + all.size());
    token_of = indices.rows(0, rows);
    row_of = indices.rows(tokens, tokens);
    lengths = indices.data + 2 * tokens;
  }

  /// Calls `pair(ours, cuDNN's, floats)` on each gate's matrices and biases, whose places in `space` only it knows.
  template <class T, class Pair>
  void for_weights(const CellWeights<T>& ours, float* space, const Pair& pair) const {
    const auto matrix_shape = tensor_descriptor();
    const auto bias_shape = tensor_descriptor();
    const Index gates = gates_in(op_.cell);
    for (int id = 0; id < 2 * gates; ++id) {
      void* matrix = nullptr;
      void* bias = nullptr;
      must(cudnn().cudnnGetRNNWeightParams(handle, rnn.get(), 0, weight_bytes, space, id, matrix_shape.get(), &matrix,
                                           bias_shape.get(), &bias),
           "find a gate's weights");
      const auto gate = (id < gates ? ours.input : ours.hidden).rows(id % gates * op_.units(), op_.units());
      pair(gate.reshaped(gate.size()).data, static_cast<float*>(matrix), gate.size());
      pair(&ours.biases[id / gates][id % gates * op_.units()], static_cast<float*>(bias), op_.units());
    }
  }

  cudnnHandle_t handle;
  Descriptor<cudnnDropoutStruct> dropout =
      created(cudnn().cudnnCreateDropoutDescriptor, cudnn().cudnnDestroyDropoutDescriptor);
  Descriptor<cudnnRNNStruct> rnn = created(cudnn().cudnnCreateRNNDescriptor, cudnn().cudnnDestroyRNNDescriptor);
  Descriptor<cudnnRNNDataStruct> x_shape =
      created(cudnn().cudnnCreateRNNDataDescriptor, cudnn().cudnnDestroyRNNDataDescriptor);
  Descriptor<cudnnRNNDataStruct> y_shape =
      created(cudnn().cudnnCreateRNNDataDescriptor, cudnn().cudnnDestroyRNNDataDescriptor);
  Descriptor<cudnnTensorStruct> state_shape = tensor_descriptor();
  std::size_t weight_bytes = 0;
  std::size_t work_bytes = 0;
  std::size_t reserve_bytes = 0;
  float* weights;
  float* d_weights;
  float* work;
  float* reserve;
  Out<2> x, d_x, y, d_y, by_token, by_word;
  Indices token_of;  ///< [row]
  Indices row_of;    ///< [token]: past every row for a spare one.
  const int* lengths;

 private:
  void describe() {
    const int dim = static_cast<int>(op_.vectors.shape[1]);
    const int units = static_cast<int>(op_.units());
    const std::vector<int>& all = op_.memory->lengths;
    const int batch = static_cast<int>(all.size());
    // The default allows TF32. cuDNN has no bf16 products on float32 buffers, so bf16 gets that too.
    const cudnnMathType_t math = gpu_.precision == Precision::kFp32 ? CUDNN_FMA_MATH : CUDNN_DEFAULT_MATH;
    must(cudnn().cudnnSetDropoutDescriptor(dropout.get(), handle, 0, nullptr, 0, 0), "turn dropout off");
    must(cudnn().cudnnSetRNNDescriptor_v8(rnn.get(), CUDNN_RNN_ALGO_STANDARD,
                                          op_.cell == Cell::kLstm ? CUDNN_LSTM : CUDNN_GRU, CUDNN_RNN_DOUBLE_BIAS,
                                          CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT, CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT,
                                          math, dim, units, units, 1, dropout.get(), CUDNN_RNN_PADDED_IO_DISABLED),
         "describe the layer");
    for (const auto& [shape, width] : {std::pair{x_shape.get(), dim}, {y_shape.get(), units}}) {
      must(cudnn().cudnnSetRNNDataDescriptor(shape, CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, all[0],
                                             batch, width, all.data(), nullptr),
           "describe the batch");
    }
    const std::array extents = {1, batch, units};
    const std::array strides = {batch * units, units, 1};
    must(cudnn().cudnnSetTensorNdDescriptor(state_shape.get(), CUDNN_DATA_FLOAT, 3, extents.data(), strides.data()),
         "describe the state");
    must(cudnn().cudnnGetRNNWeightSpaceSize(handle, rnn.get(), &weight_bytes), "size the weights");
    must(cudnn().cudnnGetRNNTempSpaceSizes(handle, rnn.get(), CUDNN_FWD_MODE_TRAINING, x_shape.get(), &work_bytes,
                                           &reserve_bytes),
         "size its memory");
  }

  Gpu& gpu_;
  const Recurrence& op_;
};

/// Sends the order of the batch's rows to where Layer looks for it.
void send_order(Gpu& gpu, const Recurrence& op) {
  const std::vector<Range> statements = longest_first(download(gpu, op.ragged.starts));
  expect(!statements.empty());
  const Index tokens = op.ragged.tokens();
  std::vector<int> indices(2 * tokens, kSpareWord);
  int row = 0;
  for (Index step = 0; step < statements[0].size(); ++step) {
    for (Index i = 0; i < std::ssize(statements) && statements[i].size() > step; ++i, ++row) {
      indices[row] = static_cast<int>(op.token_at(statements[i], step));
      indices[tokens + indices[row]] = row;
    }
  }
  op.memory->lengths.clear();
  for (const Range& statement : statements)
    indices.push_back(op.memory->lengths.emplace_back(static_cast<int>(statement.size())));
  op.memory->indices.holding(indices);
}

}  // namespace

void Recurrence::run(Gpu& gpu) const {
  send_order(gpu, *this);
  const Layer layer(gpu, *this);
  Copies copies;
  layer.for_weights(weights, layer.weights, [&](const float* ours, float* theirs, Index size) {
    copies.pieces[copies.used++] = {ours, theirs, size};
  });
  launch_each(gpu, copies);
  gpu.run(Gather{vectors, ragged.word_of, layer.by_token});
  gpu.run(Gather{layer.by_token, layer.token_of, layer.x});
  must(cudnn().cudnnRNNForward(layer.handle, layer.rnn.get(), CUDNN_FWD_MODE_TRAINING, layer.lengths,
                               layer.x_shape.get(), layer.x.data, layer.y_shape.get(), layer.y.data,
                               layer.state_shape.get(), nullptr, nullptr, layer.state_shape.get(), nullptr, nullptr,
                               layer.weight_bytes, layer.weights, layer.work_bytes, layer.work, layer.reserve_bytes,
                               layer.reserve),
       "run the layer");
  gpu.run(Gather{layer.y, layer.row_of, states});
}

void RecurrenceBackward::run(Gpu& gpu) const {
  const Layer layer(gpu, forward);
  gpu.run(Gather{d_states, layer.token_of, layer.d_y});
  must(cudnn().cudnnRNNBackwardData_v8(layer.handle, layer.rnn.get(), layer.lengths, layer.y_shape.get(), layer.y.data,
                                       layer.d_y.data, layer.x_shape.get(), layer.d_x.data, layer.state_shape.get(),
                                       nullptr, nullptr, nullptr, layer.state_shape.get(), nullptr, nullptr, nullptr,
                                       layer.weight_bytes, layer.weights, layer.work_bytes, layer.work,
                                       layer.reserve_bytes, layer.reserve),
       "find the inputs' gradient");
  // It can only add to the weights' gradient, and needs the call above to have come first.
  gpu.zero(layer.d_weights, layer.weight_bytes);
  must(cudnn().cudnnRNNBackwardWeights_v8(layer.handle, layer.rnn.get(), CUDNN_WGRAD_MODE_ADD, layer.lengths,
                                          layer.x_shape.get(), layer.x.data, layer.state_shape.get(), nullptr,
                                          layer.y_shape.get(), layer.y.data, layer.weight_bytes, layer.d_weights,
                                          layer.work_bytes, layer.work, layer.reserve_bytes, layer.reserve),
       "find the weights' gradient");
  Copies copies;
  layer.for_weights(d_weights, layer.d_weights, [&](float* ours, const float* theirs, Index size) {
    copies.pieces[copies.used++] = {theirs, ours, size};
  });
  launch_each(gpu, copies);
  gpu.run(Gather{layer.d_x, layer.row_of, layer.by_token});
  gpu.run(SumByWord{forward.ragged, layer.by_token, accumulate ? layer.by_word : d_vectors});
  if (!accumulate) return;
  launch_each(gpu,
              Copies{{{{layer.by_word.data, d_vectors.reshaped(d_vectors.size()).data, d_vectors.size()}}}, 1, true});
}

}  // namespace faultsweep
