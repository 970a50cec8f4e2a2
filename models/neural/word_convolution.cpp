#include "models/neural/word_convolution.h"

#include <numeric>

#include "kernels/ops/column_sum.h"
#include "kernels/ops/gather.h"

namespace faultsweep {

ParamSpecs WordConvolution::params(bool attends) {
  ParamSpecs specs = {{"windows", std::vector<Index>{3, 4, 5}, "Words that each convolution spans", 1, 32},
                      whole_param("filters", 300, 1, 4096, "Filters for each window")};
  if (attends) specs.push_back(whole_param("attention_dim", 100, 1, 4096, "Size of the attention's hidden layer"));
  return specs;
}

Index WordConvolution::projection_width(const Params& params, bool attends) {
  const auto& windows = params.get<std::vector<Index>>("windows");
  const Index own = std::accumulate(windows.begin(), windows.end(), Index{0}) * params.whole("filters");
  return attends ? 2 * (params.whole("attention_dim") + own) : own;
}

WordConvolution::WordConvolution(const NetworkContext& context, bool attends)
    : device_(context.device),
      weights_(context.weights),
      attention_dim_(attends ? context.params.whole("attention_dim") : 0),
      filters_(context.params.whole("filters")),
      projection_(context, projection_width(context.params, attends)) {
  Index column = 2 * attention_dim_;
  for (const Index taps : context.params.get<std::vector<Index>>("windows")) {
    windows_.push_back({column, taps * filters_});
    column += (attends ? 2 : 1) * taps * filters_;
  }
  if (attends) score_vector_ = &weights_.add_trained("attention_vector", 1, attention_dim_);
}

void WordConvolution::initialise() {
  const Index dim = projection_.weights().shape[0];
  if (score_vector_ != nullptr) {
    weights_.randomise(projection_.weights().columns(0, 2 * attention_dim_), 1 / std::sqrt(dim));
    weights_.randomise(score_vector_->value, std::sqrt(3) / std::sqrt(attention_dim_));
  }
  for (const Window& window : windows_) {
    const Index columns = (score_vector_ != nullptr ? 2 : 1) * window.columns;
    const Index fan_in = dim * columns / filters_;
    weights_.randomise(projection_.weights().columns(window.first_column, columns), 1 / std::sqrt(fan_in));
  }
}

Out<2> WordConvolution::own_part(Out<2> projections, Index window) const {
  return projections.columns(windows_[window].first_column, windows_[window].columns);
}

Out<2> WordConvolution::context_part(Out<2> projections, Index window) const {
  const auto [first, columns] = windows_[window];
  return score_vector_ != nullptr ? projections.columns(first + columns, columns) : Out<2>();
}

Attention WordConvolution::attention(const Batch& batch) const {
  return {batch.ragged, projections_.columns(0, 2 * attention_dim_), score_vector_->value[0], attention_weights_};
}

WindowMix WordConvolution::mix(const Batch& batch, Index window, Out<2> maps) const {
  return {batch.ragged, own_part(projections_, window), context_part(projections_, window), attention_weights_,
          maps.columns(window * filters_, filters_)};
}

Out<2> WordConvolution::forward(const Batch& batch, In<2> vectors) {
  projections_ = projection_.forward(vectors);
  if (score_vector_ != nullptr) {
    const Out<2> pairs = pairs_memory_.shaped(2, batch.pairs);
    attention_weights_ = pairs[0];
    d_attention_weights_ = pairs[1];
    device_.run(attention(batch));
  }
  const Out<2> maps = maps_memory_.shaped(batch.ragged.tokens(), windows() * filters_);
  for (Index window = 0; window < windows(); ++window) device_.run(mix(batch, window, maps));
  return maps;
}

void WordConvolution::backward(const Batch& batch, Out<2> d_maps, Out<2> d_vectors) {
  const Out<2> d_projections = projection_.gradient();
  for (Index window = 0; window < windows(); ++window) {
    device_.run(WindowMixBackward{mix(batch, window, d_maps), own_part(d_projections, window),
                                  context_part(d_projections, window), d_attention_weights_, window > 0});
  }
  if (score_vector_ != nullptr) {
    const Out<2> by_token = by_token_memory_.shaped(batch.ragged.tokens(), 3 * attention_dim_);
    const AttentionBackward attended{attention(batch), d_attention_weights_, by_token.columns(0, 2 * attention_dim_),
                                     by_token.columns(2 * attention_dim_, attention_dim_)};
    device_.run(attended);
    device_.run(SumByWord{batch.ragged, attended.d_queries_keys, d_projections.columns(0, 2 * attention_dim_)});
    device_.run(ColumnSum{attended.d_vector, score_vector_->gradient[0]});
  }
  projection_.backward(d_vectors);
}

Index WordConvolution::floats(const Params& params, const BatchSize& batch, bool attends) {
  const auto& windows = params.get<std::vector<Index>>("windows");
  const Index maps = std::ssize(windows) * params.whole("filters");
  const Index gradients_by_token = (attends ? 2 : 1) * std::ranges::max(windows) * params.whole("filters");
  return projection_width(params, attends) * (kCopiesOfAWeight * params.whole("embedding_dim") + 2 * batch.words) +
         batch.tokens * (3 * maps + gradients_by_token) + 2 * batch.pairs;
}

}  // namespace faultsweep
