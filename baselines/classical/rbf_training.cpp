#include "baselines/classical/rbf_training.h"

#include "baselines/classical/rbf_chunks.h"

namespace faultsweep {
namespace {

/// The classes that have rows, in order of appearance, and each pair of them.
struct Classes {
  Classes(std::span<const int> row_labels, Index classes) : rows(classes) {
    for (Index row = 0; row < std::ssize(row_labels); ++row) {
      if (rows[row_labels[row]].empty()) labels.push_back(row_labels[row]);
      rows[row_labels[row]].push_back(row);
    }
    for (Index a = 0; a < std::ssize(labels); ++a) {
      for (Index b = a + 1; b < std::ssize(labels); ++b) {
        pairs.emplace_back(a, b);
        largest_pair = std::max(largest_pair, std::ssize(rows[labels[a]]) + std::ssize(rows[labels[b]]));
      }
    }
  }

  PairRows rows_of(Index pair) const {
    const std::vector<Index>& first = rows[labels[pairs[pair].first]];
    PairRows both{first, std::ssize(first)};
    std::ranges::copy(rows[labels[pairs[pair].second]], std::back_inserter(both.rows));
    return both;
  }

  std::vector<int> labels;
  std::vector<std::vector<Index>> rows;        ///< By label.
  std::vector<std::pair<Index, Index>> pairs;  ///< Places in `labels`.
  Index largest_pair = 0;
};

/// In LIBSVM's layout: the support vectors class by class, each with a coefficient against every other class.
State tensors_of(const SparseRows& rows, const Classes& classes, const std::vector<PairMachine>& machines) {
  std::vector<Index> place_of(rows.size(), -1);
  for (const PairMachine& machine : machines) {
    for (const Entry& vector : machine.support) place_of[vector.index] = 0;
  }
  std::vector<double> entries;
  std::vector<double> counts;
  Index vectors = 0;
  for (const int label : classes.labels) {
    double& count = counts.emplace_back();
    for (const Index row : classes.rows[label]) {
      if (place_of[row] < 0) continue;
      for (const Entry& entry : rows[row])
        entries.insert(entries.end(), {static_cast<double>(vectors), static_cast<double>(entry.index), entry.value});
      place_of[row] = vectors++;
      ++count;
    }
  }
  const Index present = std::ssize(classes.labels);
  std::vector<double> coefficients((present - 1) * vectors);
  std::vector<double> offsets;
  for (const PairMachine& machine : machines) {
    const auto [a, b] = classes.pairs[offsets.size()];
    for (const Entry& vector : machine.support)
      coefficients[(vector.value > 0 ? b - 1 : a) * vectors + place_of[vector.index]] = vector.value;
    offsets.push_back(machine.offset);
  }
  return {{"support_entries", {{std::ssize(entries) / 3, 3}, entries}},
          {"coefficients", {{present - 1, vectors}, coefficients}},
          {"offsets", {{std::ssize(offsets)}, offsets}},
          {"labels", {{present}, std::vector<double>(classes.labels.begin(), classes.labels.end())}},
          {"support_counts", {{present}, counts}}};
}

}  // namespace

State train_rbf(Device& cpu, const SparseRows& rows, std::span<const int> labels, const RbfSettings& settings) {
  const Classes classes(labels, settings.shape.classes);
  std::vector<PairMachine> machines(classes.pairs.size());
  Buffer<double> memory(cpu);
  if (classes.largest_pair <= settings.most_at_once && rows.size() <= settings.most_precomputed) {
    const LibsvmRows table(cpu, rows, settings, memory);
    cpu.in_parts(std::ssize(machines), 1, [&](Device&, Range pair) {
      machines[pair.begin] = fit_at_once(table, classes.rows_of(pair.begin), settings);
    });
  } else {
    for (Index pair = 0; pair < std::ssize(machines); ++pair)
      machines[pair] = fit_in_chunks(cpu, rows, classes.rows_of(pair), settings, memory);
  }
  return tensors_of(rows, classes, machines);
}

Index rbf_training_bytes(Index rows) {
  const Index precomputed = std::min(rows, RbfSettings().most_precomputed);
  return 10 * precomputed * precomputed + std::min(kKernelCacheMegabytes << 20, 4 * rows * rows);
}

}  // namespace faultsweep
