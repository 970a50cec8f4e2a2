// The LSTMs, and a capsule network on a GRU.
#include <mutex>

#include "baselines/models.h"
#include "kernels/cases/self_test.h"
#include "kernels/ops/recurrence.h"
#include "models/neural/capsule_head.h"
#include "models/neural/norm_layer.h"
#include "models/neural/small_layers.h"

namespace faultsweep {
namespace {

class RecurrentLayer {
 public:
  RecurrentLayer(const NetworkContext& context, Cell cell, bool reversed)
      : device_(context.device),
        weights_(context.weights),
        cell_(cell),
        reversed_(reversed),
        units_(context.params.whole("hidden_units")),
        input_(add("input", width(), context.params.whole("embedding_dim"))),
        hidden_(add("hidden", width(), units_)),
        biases_(add("biases", 2, width())) {
    // Loading cuDNN is too slow for the self-test that every GPU run begins with, so its share comes here.
    static std::once_flag tested;
    if (!device_.is_gpu()) return;
    std::call_once(tested, [&] {
      require_agreement(device_, [](const OpCase& op_case) {
        return op_case.use != Use::kBench && (op_case.op == "lstm" || op_case.op == "gru");
      });
    });
  }

  static ParamSpecs params() {
    return {whole_param("hidden_units", 128, 1, 2048, "Size of the recurrent state, in each direction")};
  }
  static Index floats(const Params& params, const BatchSize& batch) {
    const Index units = params.whole("hidden_units");
    const Index dim = params.whole("embedding_dim");
    return (kCopiesOfAWeight + 2) * 4 * units * (dim + units) + batch.tokens * (16 * units + 4 * dim);
  }
  Index units() const { return units_; }

  void initialise() {
    for (const Weight* weight : {&input_, &hidden_, &biases_}) weights_.randomise(weight->value, 1 / std::sqrt(units_));
    // An open forget gate lets an LSTM learn from early words (Jozefowicz, Zaremba and Sutskever, 2015).
    if (cell_ == Cell::kLstm) weights_.fill(biases_.value[0].columns(units_, units_), 1);
  }

  /// Returns [token, unit].
  Out<2> forward(const Batch& batch, In<2> vectors) {
    last_ = {cell_,
             reversed_,
             batch.ragged,
             vectors,
             {input_.value, hidden_.value, biases_.value},
             states_memory_.shaped(batch.ragged.tokens(), units_),
             &memory_};
    device_.run(last_);
    return last_.states;
  }

  /// The reversed layer comes second, and adds to the vectors' gradient.
  void backward(In<2> d_states, Out<2> d_vectors) {
    device_.run(RecurrenceBackward{
        last_, d_states, {input_.gradient, hidden_.gradient, biases_.gradient}, d_vectors, reversed_});
  }

 private:
  Index width() const { return gates_in(cell_) * units_; }
  Weight& add(const std::string& name, Index rows, Index columns) {
    return weights_.add_trained((reversed_ ? "reversed_" : "recurrent_") + name, rows, columns);
  }

  Device& device_;
  Weights& weights_;
  Cell cell_;
  bool reversed_;
  Index units_;
  Weight& input_;
  Weight& hidden_;
  Weight& biases_;
  RecurrenceMemory memory_{device_};
  Buffer<float> states_memory_{device_};
  Recurrence last_;
};

class Lstm final : public Network {
 public:
  Lstm(const NetworkContext& context, int directions)
      : units_(context.params.whole("hidden_units")),
        last_state_(context.params.text("pooling") == "last"),
        head_(context, directions * units_),
        features_memory_(context.device) {
    for (int way = 0; way < directions; ++way) {
      layers_.emplace_back(context, Cell::kLstm, way == 1);
      poolings_.emplace_back(context);
    }
  }

  void initialise() override {
    for (RecurrentLayer& layer : layers_) layer.initialise();
    head_.initialise();
  }

  void forward(const Batch& batch, Mode mode, In<2> vectors, Out<2> scores) override {
    const Spans tokens = token_spans(batch);
    const Out<2> features = features_memory_.shaped(scores.shape[0], layers_.size() * units_);
    for (Index way = 0; way < std::ssize(layers_); ++way) {
      poolings_[way].forward(last_state_ ? tokens.end(way == 0) : tokens, tokens.fixed(1),
                             layers_[way].forward(batch, vectors), features.columns(way * units_, units_));
    }
    head_.forward(batch, mode, features, scores);
  }

  void backward(const Batch& /*batch*/, In<2> d_scores, Out<2> d_vectors) override {
    const In<2> d_features = head_.backward(d_scores);
    for (Index way = 0; way < std::ssize(layers_); ++way)
      layers_[way].backward(poolings_[way].backward(d_features.columns(way * units_, units_)), d_vectors);
  }

  LossFunction loss() const override { return {LossKind::kCrossEntropy}; }
  bool replayable() const override { return false; }

 private:
  Index units_;
  bool last_state_;
  std::deque<RecurrentLayer> layers_;
  std::deque<PoolingLayer> poolings_;
  DenseHead head_;
  Buffer<float> features_memory_;
};

class GruCapsNet final : public Network {
 public:
  explicit GruCapsNet(const NetworkContext& context)
      : gru_(context, Cell::kGru, false), norm_(context, gru_.units()), head_(context, 1, gru_.units()) {}

  void initialise() override {
    gru_.initialise();
    norm_.initialise();
    head_.initialise();
  }
  void forward(const Batch& batch, Mode mode, In<2> vectors, Out<2> scores) override {
    const Out<2> states = gru_.forward(batch, vectors);
    head_.forward(batch, mode, norm_.forward(batch, mode, states), scores);
  }
  void backward(const Batch& /*batch*/, In<2> d_scores, Out<2> d_vectors) override {
    const Out<2> gradient = head_.backward(d_scores);
    norm_.backward(gradient);
    gru_.backward(gradient, d_vectors);
  }

  LossFunction loss() const override { return {LossKind::kMargin}; }
  bool replayable() const override { return false; }

 private:
  RecurrentLayer gru_;
  NormLayer norm_;
  CapsuleHead head_;
};

ModelSpec lstm_of(std::string name, std::string summary, int directions) {
  const ParamSpecs pooling = {
      choice_param("pooling", {"max", "last"}, "Each unit's largest value over the statement, or the last state")};
  return text_model(std::move(name), std::move(summary), RecurrentLayer::params() + pooling + DenseHead::params(),
                    factory_of<Lstm>(directions), [=](const Params& params, const BatchSize& batch, Index) {
    return directions * RecurrentLayer::floats(params, batch);
  });
}

}  // namespace

ModelSpec lstm_model() { return lstm_of("lstm", "An LSTM and a dense layer", 1); }
ModelSpec bilstm_model() { return lstm_of("bilstm", "An LSTM in each direction and a dense layer", 2); }

ModelSpec gru_capsnet_model() {
  return text_model("gru_capsnet", "A GRU, then primary and class capsules, on the margin loss",
                    RecurrentLayer::params() + CapsuleHead::sabours_params(), factory_of<GruCapsNet>(),
                    [](const Params& params, const BatchSize& batch, Index classes) {
    return RecurrentLayer::floats(params, batch) +
           CapsuleHead::floats(params, batch, classes, 1, params.whole("hidden_units"));
  });
}

}  // namespace faultsweep
