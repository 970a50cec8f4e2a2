// The phases of an artificial bee colony. Each bee moves from the colony as it stood when the phase began.
#pragma once

#include <cstdint>

#include "kernels/ops/node_sums.h"
#include "kernels/ops/team.h"
#include "kernels/random.h"

namespace faultsweep {

struct Hive {
  enum Counter : std::uint8_t { kCycles, kScouts, kCounters };

  Candidates food_sources;
  Out64<1> costs;         ///< [source]
  View<int, 1> failures;  ///< [source]: visits since it last improved.
  View<int, 1> fresh;     ///< [source]: 1 where the next cycle starts by drawing it anew.
  View<int, 1> counters;  ///< [Counter]
  std::uint32_t seed = 0;

  FS_SHARED Index sources() const { return costs.size(); }
  void check() const;
};

/// Eq. 16, kept within the bounds.
FS_SHARED double bee_move(double here, double partner, double phi) {
  return clamped(here + phi * (here - partner), -1.0, 1.0);
}

/// Eq. 17: the source that a uniform number picks, each with a chance in proportion to 1 / (1 + cost).
FS_SHARED Index onlooker_choice(In64<1> costs, double uniform) {
  double total = 0;
  for (Index source = 0; source < costs.size(); ++source) total += 1 / (1 + costs[source]);
  double left = uniform * total;
  Index source = 0;
  while (source + 1 < costs.size() && (left -= 1 / (1 + costs[source])) > 0) ++source;
  return source;
}

/// Eq. 18: one weight of a source drawn in a cycle. A plain ELM's weights are the first source of the first cycle.
FS_SHARED double drawn_weight(std::uint32_t seed, Index cycle, Index source, Index weight) {
  return signed_unit(Random{seed, Purpose::kFoodSources}.bits(weight / 4, source, cycle).v[weight % 4]);
}

/// Draws the weights of the fresh sources.
struct DrawSources {
  Hive hive;
  FS_OP;

  Index count() const { return hive.sources() * hive.food_sources.nodes(); }
  FS_SHARED void at(Index item) const {
    const Index source = item % hive.sources();
    if (hive.fresh[source] == 0) return;
    const Index node = item / hive.sources();
    const Out64<1> weights = hive.food_sources.weights[source][node];
    for (Index input = 0; input < weights.size(); ++input) {
      weights[input] = drawn_weight(hive.seed, hive.counters[Hive::kCycles], source, node * weights.size() + input);
    }
  }
};

/// Gives each bee a source, its own or an onlooker's choice, and moves one weight of it.
struct ProposeMoves {
  Hive hive;
  Moves moves;
  bool onlookers = false;
  FS_OP;

  Index count() const { return moves.count(); }
  FS_SHARED void at(Index bee) const {
    const auto bits = Random{hive.seed, Purpose::kBeeMoves}.bits(bee, onlookers ? 1 : 0, hive.counters[Hive::kCycles]);
    const Index source = onlookers ? onlooker_choice(hive.costs, unit_interval(bits.v[0])) : bee;
    const Index partner = (source + 1 + below(bits.v[1], hive.sources() - 1)) % hive.sources();
    const Out64<3> weights = hive.food_sources.weights;
    const Index inputs = weights.shape[2];
    const Index axis = below(bits.v[2], weights.shape[1] * inputs);
    const Index node = axis / inputs;
    moves.sources[bee] = static_cast<int>(source);
    moves.nodes[bee] = static_cast<int>(node);
    for (Index input = 0; input < inputs; ++input) moves.weights[bee][input] = weights[source][node][input];
    double& moved = moves.weights[bee][axis % inputs];
    moved = bee_move(moved, weights[partner][node][axis % inputs], signed_unit(bits.v[3]));
  }
};

/// Each source takes its best offer if that is better, and otherwise counts its visits as failures.
struct AcceptMoves {
  Hive hive;
  Moves moves;
  In64<1> offers;  ///< [bee]: the moves' costs.
  FS_OP;

  struct Decision {
    Index bee = -1;
    int visits = 0;
  };
  FS_SHARED Decision decide(Index source) const {
    Decision decision;
    double best = hive.costs[source];
    for (Index bee = 0; bee < moves.count(); ++bee) {
      if (moves.sources[bee] != source) continue;
      ++decision.visits;
      if (offers[bee] >= best) continue;
      best = offers[bee];
      decision.bee = bee;
    }
    return decision;
  }

  FS_SHARED void apply(Index source, Decision decision, Share share) const {
    const Index bee = decision.bee;
    if (share.first == 0) hive.failures[source] = bee < 0 ? hive.failures[source] + decision.visits : 0;
    if (bee < 0) return;
    if (share.first == 0) hive.costs[source] = offers[bee];
    const Candidates& food = hive.food_sources;
    const Index node = moves.nodes[bee];
    const Index nodes = food.nodes();
    share.copy(moves.weights[bee].data, moves.weights.shape[1], food.weights[source][node].data);
    if (food.keeps_hidden(source))
      share.copy(moves.hidden[bee].data, moves.hidden.shape[1], food.hidden[source][node].data);
    for (Index sum = share.first; sum < moves.sums.shape[1]; sum += share.stride) {
      const Index other = sum < nodes ? sum : sum - nodes;
      const bool mirrored = sum < 2 * nodes && other > node;
      food.sums[source][mirrored ? other : node][mirrored ? sum - other + node : sum] = moves.sums[bee][sum];
    }
  }
};

/// Remembers the best source so far, and sends a scout from the most worn one if it has failed `limit` times.
/// best: [node, input]. best_cost: [1].
struct EndCycle {
  Hive hive;
  Index limit = 0;
  Out64<2> best;
  Out64<1> best_cost;
  FS_OP;

  struct Decision {
    Index record;
    Index abandoned;
  };
  FS_SHARED Decision decide() const {
    Index cheapest = 0;
    Index worn = 0;
    for (Index source = 1; source < hive.sources(); ++source) {
      if (hive.costs[source] < hive.costs[cheapest]) cheapest = source;
      if (hive.failures[source] > hive.failures[worn]) worn = source;
    }
    const bool record = hive.counters[Hive::kCycles] == 0 || hive.costs[cheapest] < best_cost[0];
    return {record ? cheapest : -1, hive.failures[worn] >= limit ? worn : -1};
  }

  FS_SHARED void apply(Decision decision, Share share) const {
    if (decision.record >= 0) share.copy(hive.food_sources.weights[decision.record].data, best.size(), best.data);
    if (share.first > 0) return;
    if (decision.record >= 0) best_cost[0] = hive.costs[decision.record];
    for (Index source = 0; source < hive.sources(); ++source) {
      hive.counters[Hive::kScouts] += hive.counters[Hive::kCycles] > 0 ? hive.fresh[source] : 0;
      hive.fresh[source] = source == decision.abandoned ? 1 : 0;
    }
    if (decision.abandoned >= 0) hive.failures[decision.abandoned] = 0;
    ++hive.counters[Hive::kCycles];
  }
};

}  // namespace faultsweep
