#pragma once

#include <cstdint>

#include "kernels/ops/spans.h"
#include "kernels/ops/team.h"

namespace faultsweep {

enum class Activation : std::uint8_t { kRelu, kTanh };

/// y = f(x + bias) within the spans. Other rows are left alone. x, y: [row, column]. bias: [column].
struct Activate {
  Activation function = Activation::kRelu;
  Spans spans;
  In<2> x;
  In<1> bias;
  Out<2> y;
  FS_OP;

  Index rows() const { return spans.statements(); }
  FS_SHARED Index width() const { return bias.size(); }

  template <class Columns>
  FS_SHARED void row(Index statement, Columns columns) const {
    const Range span = spans[statement];
    for (Index i = span.begin; i < span.end; ++i) {
      const float* in = x[i].data;
      const float* shift = bias.data;
      float* out = y[i].data;
      if (function == Activation::kRelu) {
        columns(width(), [&](Index c) { out[c] = at_least(in[c] + shift[c], 0.0F); });
      } else {
        columns(width(), [&](Index c) { out[c] = hyperbolic_tangent(in[c] + shift[c]); });
      }
    }
  }
};

/// `gradient` comes in as y's and leaves as x's. It does not read y, which dropout may have changed.
/// d_bias: [statement, column], to be summed over statements.
struct ActivateBackward {
  Activate forward;
  Out<2> gradient;
  Out<2> d_bias;
  FS_OP;

  Index rows() const { return forward.rows(); }
  FS_SHARED Index width() const { return forward.width(); }

  template <class Columns>
  FS_SHARED void row(Index statement, Columns columns) const {
    float* total = d_bias[statement].data;
    columns(width(), [&](Index c) { total[c] = 0; });
    const Range span = forward.spans[statement];
    for (Index i = span.begin; i < span.end; ++i) {
      const float* in = forward.x[i].data;
      const float* shift = forward.bias.data;
      float* passed = gradient[i].data;
      if (forward.function == Activation::kRelu) {
        columns(width(), [&](Index c) { total[c] += passed[c] *= in[c] + shift[c] > 0 ? 1.0F : 0.0F; });
      } else {
        columns(width(), [&](Index c) {
          const float y = hyperbolic_tangent(in[c] + shift[c]);
          total[c] += passed[c] *= 1 - y * y;
        });
      }
    }
  }
};

/// scores = the softmax of logits + bias, or without `exclusive` the sigmoid of each. logits, scores: [row, class].
struct Probabilities {
  bool exclusive = true;
  In<2> logits;
  In<1> bias;
  Out<2> scores;
  FS_OP;

  Index count() const { return scores.shape[0]; }
  template <class Team = Alone>
  FS_SHARED void at(Index row, Team team = {}) const {
    const Out<1> out = scores[row];
    float top = -kInfinity<float>;
    team.each(out.size(), [&](Index j) { top = at_least(out[j] = logits[row][j] + bias[j], top); });
    top = Team::top(top);
    float total = 0;
    team.each(out.size(), [&](Index j) { total += out[j] = exclusive ? exponential(out[j] - top) : sigmoid(out[j]); });
    total = Team::sum(total);
    if (exclusive) team.each(out.size(), [&](Index j) { out[j] /= total; });
  }
};

/// The bias's gradient is the column sum of d_logits.
struct ProbabilitiesBackward {
  Probabilities forward;
  In<2> d_scores;
  Out<2> d_logits;
  FS_OP;

  Index count() const { return forward.count(); }
  template <class Team = Alone>
  FS_SHARED void at(Index row, Team team = {}) const {
    const Out<1> p = forward.scores[row];
    float mean = 0;
    team.each(p.size(), [&](Index j) { mean += p[j] * d_scores[row][j]; });
    mean = Team::sum(mean);
    team.each(p.size(), [&](Index j) {
      d_logits[row][j] = p[j] * (d_scores[row][j] - (forward.exclusive ? mean : p[j] * d_scores[row][j]));
    });
  }
};

}  // namespace faultsweep
