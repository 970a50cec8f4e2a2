// Kalchbrenner's network: two wide convolutions, each followed by k-max pooling, a bias and tanh.
#include "baselines/models.h"
#include "kernels/ops/matmul.h"
#include "kernels/ops/wide_mix.h"
#include "models/neural/small_layers.h"
#include "models/neural/text_classifier.h"
#include "models/neural/word_projection.h"

namespace faultsweep {
namespace {

/// A wide convolution over rows whose spans each follow taps − 1 rows of zeros. It needs no more of the spans than
/// that: it is one product a tap, over all the rows.
class RowConvolution {
 public:
  RowConvolution(const NetworkContext& context, Index taps, Index filters)
      : device_(context.device),
        weights_(context.weights),
        taps_(taps),
        filters_(filters),
        kernel_(weights_.add_trained("second_convolution", taps * filters, filters)) {}

  void initialise() { weights_.randomise(kernel_.value, std::sqrt(3.0 / static_cast<double>(taps_ * filters_))); }

  In<2> forward(In<2> x) {
    x_ = x;
    const Out<2> y = output_memory_.shaped(x.shape[0], filters_);
    for (Index tap = 0; tap < taps_; ++tap) {
      const Index rows = x.shape[0] - tap;
      device_.run(Matmul{x.rows(tap, rows), kernel_.value.rows(tap * filters_, filters_), y.rows(0, rows), tap > 0});
    }
    return y;
  }

  Out<2> backward(In<2> d_y) {
    const Out<2> d_x = gradient_memory_.shaped(x_.shape[0], filters_);
    for (Index tap = 0; tap < taps_; ++tap) {
      const Index rows = x_.shape[0] - tap;
      device_.run(
          Matmul{transposed(x_.rows(tap, rows)), d_y.rows(0, rows), kernel_.gradient.rows(tap * filters_, filters_)});
      device_.run(Matmul{d_y.rows(0, rows), transposed(kernel_.value.rows(tap * filters_, filters_)),
                         d_x.rows(tap, rows), tap > 0});
    }
    return d_x;
  }

 private:
  Device& device_;
  Weights& weights_;
  Index taps_;
  Index filters_;
  Weight& kernel_;  ///< [tap × filter, filter]
  Buffer<float> output_memory_{device_};
  Buffer<float> gradient_memory_{device_};
  In<2> x_;
};

class Dcnn final : public Network {
 public:
  explicit Dcnn(const NetworkContext& context)
      : device_(context.device),
        weights_(context.weights),
        first_taps_(context.params.whole("first_window")),
        second_taps_(context.params.whole("second_window")),
        filters_(context.params.whole("filters")),
        top_k_(context.params.whole("top_k")),
        projection_(context, first_taps_ * filters_),
        first_pooling_(context),
        first_tanh_(context, "first_bias", Activation::kTanh, filters_),
        second_(context, second_taps_, filters_),
        second_pooling_(context),
        second_tanh_(context, "second_bias", Activation::kTanh, filters_),
        head_(context, top_k_ * filters_) {}

  void initialise() override {
    weights_.randomise(projection_.weights(),
                       std::sqrt(3.0 / static_cast<double>(first_taps_ * projection_.weights().shape[0])));
    first_tanh_.initialise();
    second_.initialise();
    second_tanh_.initialise();
    head_.initialise();
  }

  void forward(const Batch& batch, Mode mode, In<2> vectors, Out<2> scores) override {
    const Spans wide = WideMix::spans(batch.ragged, first_taps_);
    // The paper's dynamic k, for the first of two layers: half of the statement, and at least the top k.
    const Spans half = token_spans(batch).thinned(2, top_k_, second_taps_ - 1);
    const Spans top = token_spans(batch).fixed(top_k_);
    mix_ = {batch.ragged, projection_.forward(vectors), maps_memory_.shaped(wide.rows(), filters_)};
    device_.run(mix_);
    const In<2> first = first_tanh_.forward(half, first_pooling_.forward(wide, half, mix_.maps));
    const Out<2> second =
        second_tanh_.forward(top, second_pooling_.forward(half.with_lead(), top, second_.forward(first)));
    head_.forward(batch, mode, second.reshaped(scores.shape[0], top_k_ * filters_), scores);
  }

  void backward(const Batch& /*batch*/, In<2> d_scores, Out<2> d_vectors) override {
    const Out<2> d_second = head_.backward(d_scores).reshaped(d_scores.shape[0] * top_k_, filters_);
    second_tanh_.backward(d_second);
    const Out<2> d_first = second_.backward(second_pooling_.backward(d_second));
    first_tanh_.backward(d_first);
    mix_.maps = first_pooling_.backward(d_first);
    device_.run(WideMixBackward{mix_, projection_.gradient()});
    projection_.backward(d_vectors);
  }

  LossFunction loss() const override { return {LossKind::kCrossEntropy}; }
  int keep_resident(In<2> table, Index most_words, Index bytes) override {
    return projection_.keep_resident(table, most_words, bytes);
  }

 private:
  Device& device_;
  Weights& weights_;
  Index first_taps_;
  Index second_taps_;
  Index filters_;
  Index top_k_;
  WordProjection projection_;
  PoolingLayer first_pooling_;
  ActivationLayer first_tanh_;
  RowConvolution second_;
  PoolingLayer second_pooling_;
  ActivationLayer second_tanh_;
  DenseHead head_;
  Buffer<float> maps_memory_{device_};
  WideMix mix_;
};

Index floats(const Params& params, const BatchSize& batch, Index classes) {
  const Index filters = params.whole("filters");
  const Index first = params.whole("first_window");
  const Index second = params.whole("second_window");
  const Index weights = first * params.whole("embedding_dim") + second * filters + params.whole("top_k") * classes;
  const Index rows = batch.tokens + batch.statements * (first + second + params.whole("top_k"));
  return filters * (kCopiesOfAWeight * weights + 2 * first * batch.words + 8 * rows);
}

}  // namespace

ModelSpec dcnn_model() {
  const ParamSpecs params = {whole_param("filters", 100, 1, 4096, "Filters in each convolution"),
                             whole_param("first_window", 7, 1, 32, "Words that the first convolution spans"),
                             whole_param("second_window", 5, 1, 32, "Rows that the second convolution spans"),
                             whole_param("top_k", 4, 1, 64, "Values that the last pooling keeps of each filter")};
  return text_model("dcnn", "Kalchbrenner's wide convolutions with dynamic k-max pooling", params + DenseHead::params(),
                    factory_of<Dcnn>(), floats);
}

}  // namespace faultsweep
