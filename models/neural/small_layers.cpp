#include "models/neural/small_layers.h"

#include "kernels/ops/column_sum.h"
#include "kernels/ops/matmul.h"

namespace faultsweep {

Out<2> PoolingLayer::forward(Spans from, Spans to, In<2> values, Out<2> pooled) {
  const Index columns = values.shape[1];
  last_ = {from, to, values, pooled ? pooled : pooled_memory_.shaped(to.rows(), columns),
           chosen_memory_.shaped(to.rows(), columns)};
  device_.run(last_);
  return last_.pooled;
}

Out<2> PoolingLayer::backward(In<2> d_pooled) {
  const Out<2> gradient = gradient_memory_.zeros(last_.values.shape[0], last_.values.shape[1]);
  device_.run(KMaxBackward{last_, d_pooled, gradient});
  return gradient;
}

ActivationLayer::ActivationLayer(const NetworkContext& context, const std::string& name, Activation function,
                                 Index columns)
    : device_(context.device),
      weights_(context.weights),
      bias_(weights_.add_trained(name, 1, columns)),
      last_{function, {}, {}, bias_.value[0], {}} {}

Out<2> ActivationLayer::forward(Spans spans, In<2> x) {
  last_ = {last_.function, spans, x, last_.bias, output_memory_.zeros(x.shape[0], x.shape[1])};
  device_.run(last_);
  return last_.y;
}

void ActivationLayer::backward(Out<2> gradient) {
  const Out<2> by_statement = d_bias_memory_.shaped(last_.rows(), last_.width());
  device_.run(ActivateBackward{last_, gradient, by_statement});
  device_.run(ColumnSum{by_statement, bias_.gradient[0]});
}

ParamSpecs DenseHead::params() {
  return {real_param("feature_dropout", 0.5, 0, 0.99, "Share of the pooled features zeroed in a step")};
}

DenseHead::DenseHead(const NetworkContext& context, Index features, bool exclusive)
    : device_(context.device),
      weights_(context.weights),
      dense_(weights_.add_trained("dense", features, context.classes)),
      bias_(weights_.add_trained("dense_bias", 1, context.classes)),
      dropout_{{}, context.params.single("feature_dropout"), {weights_.seed(), Purpose::kFeatureDropout}, {}},
      last_{exclusive, {}, bias_.value[0], {}} {}

void DenseHead::initialise() {
  weights_.randomise(dense_.value, 1 / std::sqrt(dense_.value.shape[0]));
  // Each class starts at a score of 1 / classes, under a sigmoid too.
  weights_.fill(bias_.value[0], static_cast<float>(-std::log(bias_.value.size() - 1)));
}

void DenseHead::forward(const Batch& batch, Mode mode, Out<2> features, Out<2> scores) {
  dropout_.values = features;
  dropout_.step = batch.step;
  if (mode == Mode::kTraining && dropout_.rate > 0) device_.run(dropout_);
  const Out<2> logits = logits_memory_.shaped(scores.shape[0], scores.shape[1]);
  device_.run(Matmul{features, dense_.value, logits});
  last_ = {last_.exclusive, logits, last_.bias, scores};
  device_.run(last_);
}

Out<2> DenseHead::backward(In<2> d_scores) {
  const In<2> features = dropout_.values;
  const Out<2> d_logits = logits_memory_.shaped(d_scores.shape[0], d_scores.shape[1]);
  device_.run(ProbabilitiesBackward{last_, d_scores, d_logits});
  device_.run(ColumnSum{d_logits, bias_.gradient[0]});
  device_.run(Matmul{transposed(features), d_logits, dense_.gradient});
  dropout_.values = gradient_memory_.shaped(features.shape[0], features.shape[1]);
  device_.run(Matmul{d_logits, transposed(dense_.value), dropout_.values});
  if (dropout_.rate > 0) device_.run(dropout_);
  return dropout_.values;
}

}  // namespace faultsweep
