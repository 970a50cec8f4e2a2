#pragma once

#include "baselines/classical/features.h"
#include "kernels/random_stream.h"

namespace faultsweep {

/// Nodes of three numbers, with the root first. A split is {feature, threshold, its left child}, and the right child
/// follows the left. A leaf is {−1, its first share, the number of them}. A share is {class, share of the leaf's rows}.
/// Children and shares are counted from the start of their lists.
struct Trees {
  std::vector<double> nodes;
  std::vector<double> shares;
};

struct TreeSettings {
  Index classes;
  Index features_tried;
  Index leaf_rows;
};

/// A CART tree on a bootstrap sample, split by Gini impurity until its leaves are pure. A node tries
/// `features_tried` features, and then more until one of them varies there, which sparse features need.
/// `columns` has a row for each feature, whose entries' indices are the table's rows.
Trees grow_tree(const SparseRows& columns, std::span<const int> labels, const TreeSettings& settings,
                RandomStream stream);

}  // namespace faultsweep
