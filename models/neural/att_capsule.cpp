#include "models/neural/att_capsule.h"

#include "models/neural/capsule_head.h"
#include "models/neural/norm_layer.h"
#include "models/neural/small_layers.h"
#include "models/neural/word_convolution.h"

namespace faultsweep {
namespace {

/// In the order of LossKind.
const std::vector<std::string> kLosses = {"one_vs_rest", "normalised", "margin"};

LossFunction loss_in(const Params& params) {
  return {static_cast<LossKind>(std::ranges::find(kLosses, params.text("loss")) - kLosses.begin()),
          params.single("gamma")};
}

/// What stands in for the capsules in the ablation.
class PoolingHead {
 public:
  PoolingHead(const NetworkContext& context, Index maps, Index features)
      : pooling_(context), dense_(context, maps * features, loss_in(context.params).kind == LossKind::kNormalised) {}
  static ParamSpecs params() { return DenseHead::params(); }
  static Index floats(const Params& /*params*/, const BatchSize& /*batch*/, Index classes, Index maps, Index features) {
    return kCopiesOfAWeight * maps * features * classes;
  }

  void initialise() { dense_.initialise(); }
  void forward(const Batch& batch, Mode mode, In<2> features, Out<2> scores) {
    const Spans tokens = token_spans(batch);
    dense_.forward(batch, mode, pooling_.forward(tokens, tokens.fixed(1), features), scores);
  }
  Out<2> backward(In<2> d_scores) { return pooling_.backward(dense_.backward(d_scores)); }

 private:
  PoolingLayer pooling_;
  DenseHead dense_;
};

template <class Head>
class AttNetwork final : public Network {
 public:
  AttNetwork(const NetworkContext& context, bool attends)
      : convolution_(context, attends),
        norm_(context, convolution_.windows() * convolution_.filters()),
        head_(context, convolution_.windows(), convolution_.filters()),
        loss_(loss_in(context.params)) {}

  void initialise() override {
    convolution_.initialise();
    norm_.initialise();
    head_.initialise();
  }

  void forward(const Batch& batch, Mode mode, In<2> vectors, Out<2> scores) override {
    const Out<2> maps = convolution_.forward(batch, vectors);
    const In<2> features = norm_.forward(batch, mode, maps);
    head_.forward(batch, mode, features, scores);
  }

  void backward(const Batch& batch, In<2> d_scores, Out<2> d_vectors) override {
    const Out<2> gradient = head_.backward(d_scores);
    norm_.backward(gradient);
    convolution_.backward(batch, gradient, d_vectors);
  }

  LossFunction loss() const override { return loss_; }
  int keep_resident(In<2> table, Index most_words, Index bytes) override {
    return convolution_.keep_resident(table, most_words, bytes);
  }
  In<1> attention_weights() const override { return convolution_.attention_weights(); }

 private:
  WordConvolution convolution_;
  NormLayer norm_;
  Head head_;
  LossFunction loss_;
};

template <class Head>
ModelSpec model(std::string name, std::string summary, bool attends) {
  const ParamSpecs loss = {
      choice_param(
          "loss", kLosses,
          "A focal term for each class's score, one on the scores scaled to sum to 1, or Sabour's margin loss"),
      real_param("gamma", 3, 0, 20, "The focal loss's exponent")};
  const auto floats = [=](const Params& params, const BatchSize& batch, Index classes) {
    const Index windows = std::ssize(params.get<std::vector<Index>>("windows"));
    return WordConvolution::floats(params, batch, attends) +
           Head::floats(params, batch, classes, windows, params.whole("filters"));
  };
  ModelSpec spec =
      text_model(std::move(name), std::move(summary), WordConvolution::params(attends) + Head::params() + loss,
                 factory_of<AttNetwork<Head>>(attends), floats);
  spec.attends = attends;
  return spec;
}

}  // namespace

NetworkFactory capsule_network(bool attends) { return factory_of<AttNetwork<CapsuleHead>>(attends); }

ModelSpec att_capsule_model() {
  return model<CapsuleHead>("att_capsule", "Attention, convolution and capsules with dynamic routing (ATT-Capsule)",
                            true);
}
ModelSpec capsule_model() { return model<CapsuleHead>("capsule", "ATT-Capsule without attention", false); }
ModelSpec att_cnn_model() {
  return model<PoolingHead>("att_cnn", "ATT-Capsule with max pooling and a dense layer in place of capsules", true);
}
ModelSpec cnn_model() { return model<PoolingHead>("cnn", "The same without attention", false); }

}  // namespace faultsweep
