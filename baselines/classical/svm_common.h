// What the linear and the RBF machine share.
#pragma once

#include "baselines/classical/features.h"
#include "kernels/scalar.h"

namespace faultsweep {

/// Rows as LIBLINEAR and LIBSVM read them. Both number features from 1 and end a row with −1.
template <class Node>
struct Nodes {
  /// `bias` is the number of a last feature that is always 1, or 0 for none.
  explicit Nodes(const SparseRows& sparse, int bias = 0) {
    all.reserve(sparse.entries.size() + 2 * sparse.size());
    for (Index row = 0; row < sparse.size(); ++row) {
      rows.push_back(all.data() + all.size());
      for (const Entry& entry : sparse[row]) all.push_back({entry.index + 1, entry.value});
      if (bias > 0) all.push_back({bias, 1});
      all.push_back({-1, 0});
    }
  }
  Nodes(const Nodes&) = delete;

  std::vector<Node> all;
  std::vector<Node*> rows;
};

/// The margins are at ±1, and so at scores of 0 and 1.
inline float score_of(double decision) { return static_cast<float>((clamped(decision, -1e30, 1e30) + 1) / 2); }

}  // namespace faultsweep
