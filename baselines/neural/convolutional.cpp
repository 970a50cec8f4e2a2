// Kim's CNN and a capsule network on one convolution.
#include "baselines/models.h"
#include "models/neural/att_capsule.h"
#include "models/neural/capsule_head.h"
#include "models/neural/small_layers.h"
#include "models/neural/word_convolution.h"

namespace faultsweep {
namespace {

class TextCnn final : public Network {
 public:
  explicit TextCnn(const NetworkContext& context)
      : convolution_(context, false),
        pooling_(context),
        relu_(context, "convolution_bias", Activation::kRelu, width()),
        head_(context, width()) {}

  void initialise() override {
    convolution_.initialise();
    relu_.initialise();
    head_.initialise();
  }

  // Pooling first gives the same features, and leaves one row a statement to activate.
  void forward(const Batch& batch, Mode mode, In<2> vectors, Out<2> scores) override {
    const Spans tokens = token_spans(batch);
    const In<2> maps = convolution_.forward(batch, vectors);
    const In<2> pooled = pooling_.forward(tokens, tokens.fixed(1), maps);
    head_.forward(batch, mode, relu_.forward(tokens.fixed(1), pooled), scores);
  }

  void backward(const Batch& batch, In<2> d_scores, Out<2> d_vectors) override {
    const Out<2> gradient = head_.backward(d_scores);
    relu_.backward(gradient);
    convolution_.backward(batch, pooling_.backward(gradient), d_vectors);
  }

  LossFunction loss() const override { return {LossKind::kCrossEntropy}; }
  int keep_resident(In<2> table, Index most_words, Index bytes) override {
    return convolution_.keep_resident(table, most_words, bytes);
  }

 private:
  Index width() const { return convolution_.windows() * convolution_.filters(); }

  WordConvolution convolution_;
  PoolingLayer pooling_;
  ActivationLayer relu_;
  DenseHead head_;
};

}  // namespace

ModelSpec textcnn_model() {
  const ParamSpecs params =
      with_defaults(WordConvolution::params(false), {{"filters", Index{100}}}) + DenseHead::params();
  return text_model(
      "textcnn", "Kim's CNN: convolutions, max pooling and a dense layer", params, factory_of<TextCnn>(),
      [](const Params& given, const BatchSize& batch, Index) { return WordConvolution::floats(given, batch, false); });
}

ModelSpec capsnet_model() {
  const ParamSpecs params =
      with_defaults(WordConvolution::params(false), {{"windows", std::vector<Index>{3}}, {"filters", Index{256}}}) +
      CapsuleHead::sabours_params();
  // It is ATT-Capsule's ablation at other sizes, on another loss.
  const NetworkFactory factory = [](const NetworkContext& context) {
    Params given = context.params;
    given.insert({{"loss", std::string("margin")}, {"gamma", 0.0}});
    return capsule_network(false)({context.device, context.weights, given, context.classes});
  };
  return text_model("capsnet", "One convolution, then primary and class capsules, on the margin loss", params, factory,
                    [](const Params& given, const BatchSize& batch, Index classes) {
    const Index windows = std::ssize(given.get<std::vector<Index>>("windows"));
    return WordConvolution::floats(given, batch, false) +
           CapsuleHead::floats(given, batch, classes, windows, given.whole("filters"));
  });
}

}  // namespace faultsweep
