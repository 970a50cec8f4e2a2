#include "baselines/classical/tree.h"

#include <numeric>

namespace faultsweep {
namespace {

/// The weights of some rows by class, and the sum of their squares.
struct Tally {
  std::vector<Index> weights;
  Index total = 0;
  Index squares = 0;
  Index rows = 0;

  void add(int label, Index weight) {
    squares += weight * (2 * weights[label] + weight);
    weights[label] += weight;
    total += weight;
    rows += weight > 0 ? 1 : -1;
  }
  /// The two sides' sum is highest where their weighted Gini impurity is lowest.
  double purity() const { return static_cast<double>(squares) / static_cast<double>(total); }
};

class Grower {
 public:
  Grower(const SparseRows& columns, std::span<const int> labels, const TreeSettings& settings, RandomStream stream)
      : columns_(columns),
        labels_(labels),
        settings_(settings),
        stream_(stream),
        drawn_(labels.size()),
        node_of_(labels.size(), -1),
        features_(columns.size()) {
    for (std::size_t draw = 0; draw < labels.size(); ++draw) ++drawn_[stream_.below(std::ssize(labels))];
    for (int row = 0; row < std::ssize(labels); ++row) {
      if (drawn_[row] > 0) rows_.push_back(row);
    }
    std::iota(features_.begin(), features_.end(), 0);
  }

  Trees grow() {
    Trees tree{{0, 0, 0}, {}};
    for (std::vector<std::pair<int, std::span<int>>> open = {{0, rows_}}; !open.empty();) {
      const auto [node, rows] = open.back();
      open.pop_back();
      const Split split = best_split(node, rows);
      if (split.feature < 0) {
        add_leaf(tree, node);
        continue;
      }
      const int left = static_cast<int>(tree.nodes.size() / 3);
      std::ranges::copy(std::array<double, 3>{1.0 * split.feature, split.threshold, 1.0 * left}, &tree.nodes[3 * node]);
      tree.nodes.resize(tree.nodes.size() + 6);
      gather(split.feature, node, rows);
      for (const int row : rows) node_of_[row] = split.threshold >= 0 ? left : left + 1;
      for (const Entry& entry : values_) node_of_[entry.index] = entry.value <= split.threshold ? left : left + 1;
      const auto middle = std::partition(rows.begin(), rows.end(), [&](int row) { return node_of_[row] == left; });
      open.emplace_back(left + 1, std::span(middle, rows.end()));
      open.emplace_back(left, std::span(rows.begin(), middle));
    }
    return tree;
  }

 private:
  struct Split {
    int feature = -1;
    double threshold = 0;
    double purity = 0;
  };

  void add_leaf(Trees& tree, int node) const {
    double* leaf = &tree.nodes[3 * node];
    leaf[0] = -1;
    leaf[1] = static_cast<double>(tree.shares.size()) / 2;
    for (int label = 0; label < settings_.classes; ++label) {
      if (all_.weights[label] == 0) continue;
      tree.shares.insert(tree.shares.end(),
                         {1.0 * label, static_cast<double>(all_.weights[label]) / static_cast<double>(all_.total)});
      ++leaf[2];
    }
  }

  Split best_split(int node, std::span<const int> rows) {
    all_ = {std::vector<Index>(settings_.classes)};
    for (const int row : rows) {
      all_.add(labels_[row], drawn_[row]);
      node_of_[row] = node;
    }
    Split best;
    if (all_.squares == all_.total * all_.total || all_.rows < 2 * settings_.leaf_rows) return best;
    bool varied = false;
    for (Index tried = 0; tried < std::ssize(features_) && (tried < settings_.features_tried || !varied); ++tried) {
      std::swap(features_[tried], features_[tried + stream_.below(std::ssize(features_) - tried)]);
      gather(features_[tried], node, rows);
      if (!values_.empty()) varied |= try_feature(features_[tried], best);
    }
    return best;
  }

  /// The entries that a feature lists for the node's rows.
  void gather(int feature, int node, std::span<const int> rows) {
    const std::span<const Entry> column = columns_[feature];
    values_.clear();
    if (column.size() == labels_.size()) {
      for (const int row : rows) values_.push_back(column[row]);
    } else if (column.size() > 16 * rows.size()) {
      for (const int row : rows) {
        const auto found = std::ranges::lower_bound(column, row, {}, &Entry::index);
        if (found != column.end() && found->index == row) values_.push_back(*found);
      }
    } else {
      for (const Entry& entry : column) {
        if (node_of_[entry.index] == node) values_.push_back(entry);
      }
    }
  }

  /// Moves rows to the right from the largest value down. Only TF-IDF has unlisted zeros, and none of it is below them.
  /// Returns whether the feature varies.
  bool try_feature(int feature, Split& best) {
    std::ranges::sort(values_, std::greater(), &Entry::value);
    const Index listed = std::ssize(values_);
    left_ = all_;
    right_.weights.assign(settings_.classes, 0);
    right_.total = right_.squares = right_.rows = 0;
    bool varies = false;
    for (Index i = 0; i < std::min(listed, all_.rows - 1); ++i) {
      const auto [row, value] = values_[i];
      left_.add(labels_[row], -drawn_[row]);
      right_.add(labels_[row], drawn_[row]);
      const double below = i + 1 < listed ? values_[i + 1].value : 0;
      if (below == value) continue;
      varies = true;
      const double purity = left_.purity() + right_.purity();
      if (purity <= best.purity || std::min(left_.rows, right_.rows) < settings_.leaf_rows) continue;
      const double middle = std::midpoint(below, value);
      best = {feature, middle < value ? middle : below, purity};
    }
    return varies;
  }

  const SparseRows& columns_;
  std::span<const int> labels_;
  TreeSettings settings_;
  RandomStream stream_;
  std::vector<int> drawn_;  ///< How often the bootstrap drew each row.
  std::vector<int> node_of_;
  std::vector<int> features_;
  std::vector<int> rows_;
  std::vector<Entry> values_;
  Tally all_;
  Tally left_;
  Tally right_;
};

}  // namespace

Trees grow_tree(const SparseRows& columns, std::span<const int> labels, const TreeSettings& settings,
                RandomStream stream) {
  return Grower(columns, labels, settings, stream).grow();
}

}  // namespace faultsweep
