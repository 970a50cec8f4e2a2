#include "models/neural/capsule_head.h"

#include "kernels/ops/column_sum.h"
#include "kernels/ops/matmul.h"

namespace faultsweep {

ParamSpecs CapsuleHead::params() {
  return {whole_param("capsules", 10, 1, 256, "Primary capsules at each position, for each window"),
          whole_param("capsule_dim", 12, 1, 256, "Size of a primary capsule"),
          whole_param("class_dim", 16, 1, 256, "Size of a class capsule"),
          whole_param("routing_iterations", 4, 1, 32, "Rounds of dynamic routing"),
          {"token_scaling", true, "Divide the primary capsules by the statement's token count"}};
}

ParamSpecs CapsuleHead::sabours_params() {
  return with_defaults(params(),
                       {{"capsules", Index{32}}, {"capsule_dim", Index{8}}, {"routing_iterations", Index{3}}});
}

Index CapsuleHead::floats(const Params& params, const BatchSize& batch, Index classes, Index maps, Index features) {
  const Index width = CapsuleLayout{maps * params.whole("capsules"), params.whole("capsule_dim")}.width();
  return width * (kCopiesOfAWeight * (features + classes * params.whole("class_dim")) + 5 * batch.tokens +
                  2 * params.whole("routing_iterations") * batch.statements * classes);
}

CapsuleHead::CapsuleHead(const NetworkContext& context, Index maps, Index features)
    : device_(context.device),
      weights_(context.weights),
      maps_(maps),
      classes_(context.classes),
      layout_{maps * context.params.whole("capsules"), context.params.whole("capsule_dim")},
      token_scaling_(context.params.flag("token_scaling")),
      primary_(weights_.add_trained("primary", maps * features, layout_.types / maps * layout_.dim)),
      bias_(weights_.add_trained("primary_bias", 1, layout_.types * layout_.dim)),
      transform_(weights_.add_trained("transform", classes_ * context.params.whole("class_dim"), layout_.width())),
      routing_(device_, layout_, context.params.whole("routing_iterations")) {}

void CapsuleHead::initialise() {
  const double bound = 1 / std::sqrt(per_map(primary_.value).shape[1]);
  weights_.randomise(primary_.value, bound);
  weights_.randomise(bias_.value, bound);
  weights_.randomise(transform_.value, 0.1 * std::sqrt(3));
}

void CapsuleHead::forward(const Batch& batch, Mode /*mode*/, In<2> features, Out<2> scores) {
  features_ = features;
  const Index tokens = features.shape[0];
  const Out<2> sums = sums_memory_.shaped(tokens, layout_.types * layout_.dim);
  device_.run(Matmul{by_map(features), per_map(primary_.value), by_map(sums)});
  squashing_ = {batch.ragged, layout_,        token_scaling_,
                sums,         bias_.value[0], capsules_memory_.shaped(tokens, layout_.width())};
  device_.run(squashing_);
  const In<3> class_capsules = routing_.forward(batch.ragged, squashing_.capsules, per_class(transform_.value));
  lengths_ = {class_capsules.reshaped(scores.size(), class_capsules.shape[2]), scores.reshaped(scores.size())};
  device_.run(lengths_);
}

Out<2> CapsuleHead::backward(In<2> d_scores) {
  const Index tokens = features_.shape[0];
  const Index class_dim = lengths_.v.shape[1];
  const Out<2> d_class_capsules = d_class_capsules_memory_.shaped(d_scores.size(), class_dim);
  device_.run(LengthsBackward{lengths_, d_scores.reshaped(d_scores.size()), d_class_capsules});

  PrimaryCapsulesBackward squashed{squashing_, d_sums_memory_.shaped(tokens, squashing_.s.shape[1])};
  squashed.forward.capsules = d_capsules_memory_.shaped(tokens, layout_.width());
  routing_.backward(d_class_capsules.reshaped(d_scores.shape[0], classes_, class_dim), squashed.forward.capsules,
                    per_class(transform_.gradient));
  device_.run(squashed);

  const Out<2> d_features = d_features_memory_.shaped(tokens, features_.shape[1]);
  device_.run(ColumnSum{squashed.d_s, bias_.gradient[0]});
  device_.run(Matmul{transposed(by_map(features_)), by_map(squashed.d_s), per_map(primary_.gradient)});
  device_.run(Matmul{by_map(squashed.d_s), transposed(per_map(primary_.value)), by_map(d_features)});
  return d_features;
}

}  // namespace faultsweep
