#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/ops/op.h"
#include "kernels/ops/team.h"

namespace faultsweep {

enum class LossKind : std::uint8_t {
  kOneVsRest,     ///< A focal term for each capsule's length.
  kNormalised,    ///< One focal term, on the true class's share of the lengths.
  kMargin,        ///< Sabour's margin loss.
  kCrossEntropy,  ///< Of scores that sum to 1.
};

struct Term {
  float value;
  float slope;
};

/// −(1 − p)^γ log p and its derivative. p is kept 10⁻⁷ from 0 and 1, so both are finite.
FS_SHARED Term focal_term(float p, float gamma) {
  constexpr float kEdge = 1e-7F;
  const float inside = clamped(p, kEdge, 1 - kEdge);
  const float weight = powf(1 - inside, gamma);
  const float logarithm = logf(inside);
  const float slope = weight * (gamma * logarithm / (1 - inside) - 1 / inside);
  return {-weight * logarithm, p < kEdge || p > 1 - kEdge ? 0 : slope};
}

struct LossFunction {
  LossKind kind = LossKind::kOneVsRest;
  float gamma = 0;

  /// One row's loss. `slope(class, derivative)` is called for each of this thread's classes.
  template <class Slope, class Team = Alone>
  FS_SHARED float operator()(In<1> lengths, Index label, Slope slope, Team team = {}) const {
    if (kind == LossKind::kNormalised) return normalised(lengths, label, slope, team);
    if (kind == LossKind::kCrossEntropy) {
      const float p = at_least(lengths[label], 1e-30F);
      team.each(lengths.size(), [&](Index j) { slope(j, j == label ? -1 / p : 0); });
      return -logf(p);
    }
    float loss = 0;
    team.each(lengths.size(), [&](Index j) {
      const Term term =
          kind == LossKind::kMargin ? margin(lengths[j], j == label) : one_vs_rest(lengths[j], j == label);
      loss += term.value;
      slope(j, term.slope);
    });
    return Team::sum(loss);
  }

 private:
  FS_SHARED Term one_vs_rest(float length, bool truth) const {
    const Term term = focal_term(truth ? length : 1 - length, gamma);
    return {term.value, truth ? term.slope : -term.slope};
  }

  FS_SHARED static Term margin(float length, bool truth) {
    const float miss = truth ? at_most(length - 0.9F, 0.0F) : at_least(length - 0.1F, 0.0F);
    const float weight = truth ? 1 : 0.5F;
    return {weight * miss * miss, 2 * weight * miss};
  }

  template <class Slope, class Team>
  FS_SHARED float normalised(In<1> lengths, Index label, Slope slope, Team team) const {
    float total = team.first == 0 ? 1e-12F : 0;
    team.each(lengths.size(), [&](Index j) { total += lengths[j]; });
    total = Team::sum(total);
    const float share = lengths[label] / total;
    const Term term = focal_term(share, gamma);
    team.each(lengths.size(), [&](Index j) { slope(j, term.slope * ((j == label ? 1.0F : 0.0F) - share) / total); });
    return term.value;
  }
};

/// The gradient of the mean over live rows of class_weights[label] × loss. Each row's weighted loss is added to
/// `losses`, so that an epoch reads them back once.
/// scores, d_scores: [row, class]. labels, losses: [row]. live: [1].
struct Loss {
  LossFunction function;
  In<2> scores;
  Indices labels;
  Indices live;
  In<1> class_weights;
  Out<1> losses;
  Out<2> d_scores;
  FS_OP;

  Index count() const { return labels.size(); }
  template <class Team = Alone>
  FS_SHARED void at(Index row, Team team = {}) const {
    if (row >= live[0]) {
      team.each(d_scores.shape[1], [&](Index j) { d_scores[row][j] = 0; });
      return;
    }
    const float weight = class_weights[labels[row]];
    const float share = weight / static_cast<float>(live[0]);
    const float loss =
        function(scores[row], labels[row], [&](Index j, float slope) { d_scores[row][j] = share * slope; }, team);
    if (team.first == 0) losses[row] += weight * loss;
  }
};

}  // namespace faultsweep
