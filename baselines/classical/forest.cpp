// Breiman's random forest. docs/models.md says why it is not a library's.
#include <cmath>
#include <numeric>

#include "baselines/classical/tree.h"
#include "baselines/models.h"

namespace faultsweep {
namespace {

SparseRows by_feature(const SparseRows& rows, Index width) {
  SparseRows columns{std::vector<Entry>(rows.entries.size()), std::vector<Index>(width + 1)};
  for (const Entry& entry : rows.entries) ++columns.starts[entry.index];
  std::partial_sum(columns.starts.begin(), columns.starts.end(), columns.starts.begin());
  for (int row = static_cast<int>(rows.size()) - 1; row >= 0; --row) {
    for (const Entry& entry : rows[row]) columns.entries[--columns.starts[entry.index]] = {row, entry.value};
  }
  return columns;
}

class Forest final : public FeatureClassifier {
  using FeatureClassifier::FeatureClassifier;

  State learn(const EncodedRows& training) override {
    const SparseRows columns = by_feature(training.rows, width());
    const double share = params.real("feature_share");
    const auto tried = static_cast<Index>(share > 0 ? share * static_cast<double>(width()) : std::sqrt(width()));
    const TreeSettings settings{classes, std::max<Index>(1, tried), params.whole("leaf_rows")};
    std::vector<Trees> trees(params.whole("trees"));
    open_cpu(device.threads)->in_parts(std::ssize(trees), 1, [&](Device&, Range tree) {
      trees[tree.begin] =
          grow_tree(columns, training.labels, settings, RandomStream({seed, Purpose::kForest}, tree.begin));
    });
    Trees all;
    std::vector<double> roots;
    for (Trees& tree : trees) {
      const double root = roots.emplace_back(static_cast<double>(all.nodes.size()) / 3);
      for (std::size_t node = 0; node < tree.nodes.size(); node += 3) {
        if (tree.nodes[node] < 0) {
          tree.nodes[node + 1] += static_cast<double>(all.shares.size()) / 2;
        } else {
          tree.nodes[node + 2] += root;
        }
      }
      all.nodes.insert(all.nodes.end(), tree.nodes.begin(), tree.nodes.end());
      all.shares.insert(all.shares.end(), tree.shares.begin(), tree.shares.end());
      tree = {};
    }
    return {{"roots", {{std::ssize(roots)}, roots}},
            {"nodes", {{std::ssize(all.nodes) / 3, 3}, std::move(all.nodes)}},
            {"shares", {{std::ssize(all.shares) / 2, 2}, std::move(all.shares)}}};
  }

  void use(const State& learned) override {
    const auto& nodes = learned.at("nodes").as<double>();
    const auto& shares = learned.at("shares").as<double>();
    const Index count = std::ssize(nodes) / 3;
    roots_.clear();
    nodes_.clear();
    shares_.clear();
    for (const double root : learned.at("roots").as<double>()) roots_.push_back(stored_index(root, count));
    for (std::size_t i = 0; i + 1 < shares.size(); i += 2)
      shares_.push_back({stored_index(shares[i], classes), shares[i + 1]});
    for (Index node = 0; node < count; ++node) {
      const double* stored = &nodes[3 * node];
      if (stored[0] < 0) {
        const int first = stored_index(stored[1], std::ssize(shares_));
        nodes_.push_back({0, -stored_index(stored[2], std::ssize(shares_) - first + 1) - 1, first});
      } else {
        nodes_.push_back({stored[1], stored_index(stored[0], width()), stored_index(stored[2], count - 1)});
        expect(nodes_.back().next > node);
      }
    }
  }

  // Tree by tree, so that each stays in the cache for all the rows.
  void score(const SparseRows& rows, Out<2> out) const override {
    thread_local std::vector<double> zeros;
    zeros.resize(std::max<Index>(std::ssize(zeros), rows.size() * width()));
    const auto spread = [&](bool values) {
      for (Index row = 0; row < rows.size(); ++row) {
        for (const Entry& entry : rows[row]) zeros[entry.index * rows.size() + row] = values ? entry.value : 0;
      }
    };
    spread(true);
    const double vote = 1 / static_cast<double>(roots_.size());
    for (const int root : roots_) {
      for (Index row = 0; row < rows.size(); ++row) {
        const Node* node = &nodes_[root];
        while (node->feature >= 0) {
          // A branch, since most paths through TF-IDF go the same way for long.
          if (zeros[node->feature * rows.size() + row] > node->threshold) [[unlikely]] {
            node = &nodes_[node->next + 1];
          } else {
            node = &nodes_[node->next];
          }
        }
        for (const Entry& share : std::span(shares_).subspan(node->next, -node->feature - 1))
          out[row][share.index] += static_cast<float>(vote * share.value);
      }
    }
    spread(false);
  }

  struct Node {
    double threshold;
    int feature;  ///< In a leaf, −1 − the number of its shares.
    int next;     ///< The left child, or the first share.
  };
  std::vector<int> roots_;
  std::vector<Node> nodes_;
  std::vector<Entry> shares_;
};

}  // namespace

ModelSpec random_forest_model() {
  return feature_model({.name = "random_forest",
                        .summary = "A random forest on TF-IDF or scaled features",
                        .params = {whole_param("trees", 100, 1, 1e4, "Trees, each grown on a bootstrap sample"),
                                   real_param("feature_share", 0, 0, 1,
                                              "Share of the features that a split tries; 0 means their square root"),
                                   whole_param("leaf_rows", 1, 1, 1e6, "Fewest rows in a leaf")},
                        .make = [](Device& device, const Params& params,
                                   std::uint32_t seed) { return std::make_unique<Forest>(device, params, seed); },
                        .bytes = [](const Params& params, const TrainingData& data) {
    return 48 * params.whole("trees") * data.train.size();
  }});
}

}  // namespace faultsweep
