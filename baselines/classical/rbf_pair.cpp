#include "baselines/classical/rbf_pair.h"

#include <mutex>
#include <numeric>

namespace faultsweep {
namespace {

constexpr double kTolerance = 1e-3;

class Chunking {
 public:
  Chunking(Device& cpu, const SparseRows& table, const PairRows& pair, const RbfSettings& settings,
           Buffer<double>& memory)
      : cpu_(cpu), table_(table), pair_(pair), settings_(settings), memory_(memory), chosen_(pair.rows.size()) {}

  PairMachine solve() {
    // After so many rounds no row leaves, so that they end.
    constexpr int kRoundsWithLeaving = 16;
    choose_sample();
    for (int round = 0;; ++round) {
      const Index count = std::ranges::count(chosen_, true);
      if (count > size() * (count > settings_.most_precomputed ? 1 : 3) / 4) return fit_all();
      PairMachine machine = fit();
      // Where nearly every row is a support vector, leaving rows out saves nothing.
      if (round == 0 && std::ssize(machine.support) > count * 3 / 4) return fit_all();
      if (!choose_again(machine, round < kRoundsWithLeaving)) return machine;
    }
  }

 private:
  Index size() const { return std::ssize(pair_.rows); }

  /// Evenly spaced rows, with the first of each class.
  void choose_sample() {
    const Index spacing = size() <= settings_.most_at_once ? 1 : 4 * size() / settings_.most_at_once;
    for (Index i = 0; i < size(); i += spacing) chosen_[i] = true;
    chosen_[pair_.of_first] = true;
  }

  /// Returns whether any row that was left out is inside its margin.
  bool choose_again(const PairMachine& machine, bool may_leave) {
    const std::vector<double> margins = margins_of(machine);
    std::vector<bool> supports(table_.size());
    for (const Entry& vector : machine.support) supports[vector.index] = true;
    std::vector<Index> others;
    Index inside = 0;
    for (Index i = 0; i < size(); ++i) {
      inside += !chosen_[i] && margins[i] < 1 - kTolerance / 2 ? 1 : 0;
      chosen_[i] = chosen_[i] && (!may_leave || supports[pair_.rows[i]]);
      if (!chosen_[i]) others.push_back(i);
    }
    // Some from just outside come too, since the next fit will move the margins. The rows grow by steps.
    const Index kept = size() - std::ssize(others);
    const Index added = std::min({std::ssize(others), inside + kept / 4, std::max(kept, settings_.most_at_once / 6)});
    std::ranges::stable_sort(others, {}, [&](Index i) { return margins[i]; });
    for (const Index i : std::span(others).first(added)) chosen_[i] = true;
    return inside > 0;
  }

  PairMachine fit_all() {
    chosen_.assign(size(), true);
    return fit();
  }

  PairMachine fit() {
    SparseRows some;
    PairRows places;
    std::vector<Index> rows;
    for (Index i = 0; i < size(); ++i) {
      if (!chosen_[i]) continue;
      places.rows.push_back(some.size());
      places.of_first += i < pair_.of_first ? 1 : 0;
      some.add_row(table_[rows.emplace_back(pair_.rows[i])]);
    }
    PairMachine machine = fit_at_once(LibsvmRows(cpu_, some, settings_, memory_), places, settings_);
    for (Entry& vector : machine.support) vector.index = static_cast<int>(rows[vector.index]);
    return machine;
  }

  /// Each row's decision, signed so that it is 1 on its own class's margin.
  std::vector<double> margins_of(const PairMachine& machine) const {
    SparseRows vectors;
    std::vector<double> coefficients;
    for (const Entry& vector : machine.support) {
      vectors.add_row(table_[vector.index]);
      coefficients.push_back(vector.value);
    }
    const RbfKernel kernel(vectors, settings_.shape.width, settings_.shape.gamma);
    std::vector<double> all(size());
    cpu_.in_parts(size(), 64, [&](Device&, Range part) {
      std::vector<double> values(kernel.size());
      for (Index i = part.begin; i < part.end; ++i) {
        kernel.against(table_[pair_.rows[i]], values.data());
        const double decision =
            std::transform_reduce(values.begin(), values.end(), coefficients.begin(), -machine.offset);
        all[i] = i < pair_.of_first ? decision : -decision;
      }
    });
    return all;
  }

  Device& cpu_;
  const SparseRows& table_;
  const PairRows& pair_;
  const RbfSettings& settings_;
  Buffer<double>& memory_;
  std::vector<bool> chosen_;
};

}  // namespace

// LIBSVM takes a kernel's row as its number and then its values. It reads only the `value` of such nodes, so two rows
// share theirs: one's values lie where the other's `index` would.
LibsvmRows::LibsvmRows(Device& cpu, const SparseRows& rows, const RbfSettings& settings, Buffer<double>& memory)
    : nodes_(rows), precomputed_(rows.size() <= settings.most_precomputed) {
  static_assert(sizeof(svm_node) == 2 * sizeof(double) && offsetof(svm_node, value) == sizeof(double));
  if (!precomputed_) return;
  const RbfKernel kernel(rows, settings.shape.width, settings.shape.gamma);
  const Index count = rows.size();
  const View<double, 2> table = memory.shaped(ceil_div(count, 2), 2 * count + 3);
  cpu.in_parts(count, 64, [&](Device&, Range part) {
    std::vector<double> values(count);
    for (Index row = part.begin; row < part.end; ++row) {
      kernel.against(rows[row], values.data());
      double* nodes = &table[row / 2][row % 2];
      nodes[1] = static_cast<double>(row + 1);
      for (Index other = 0; other < count; ++other) nodes[2 * other + 3] = values[other];
      nodes_.rows[row] = reinterpret_cast<svm_node*>(nodes);
    }
  });
}

PairMachine fit_at_once(const LibsvmRows& table, const PairRows& pair, const RbfSettings& settings) {
  static std::once_flag once;
  std::call_once(once, [] { svm_set_print_string_function([](const char*) {}); });
  std::vector<svm_node*> nodes(pair.rows.size());
  std::ranges::transform(pair.rows, nodes.begin(), [&](Index row) { return table[row]; });
  std::vector<double> targets(pair.rows.size(), -1);
  std::fill_n(targets.begin(), pair.of_first, 1);
  const svm_problem problem{static_cast<int>(targets.size()), targets.data(), nodes.data()};
  svm_parameter parameters{};
  parameters.svm_type = C_SVC;
  parameters.kernel_type = table.precomputed() ? PRECOMPUTED : RBF;
  parameters.gamma = settings.shape.gamma;
  parameters.cache_size = kKernelCacheMegabytes;
  parameters.eps = kTolerance;
  parameters.C = settings.cost;
  parameters.shrinking = 1;
  const auto release = [](svm_model* made) { svm_free_and_destroy_model(&made); };
  const std::unique_ptr<svm_model, decltype(release)> fitted(svm_train(&problem, &parameters));
  PairMachine machine{std::vector<Entry>(fitted->l), fitted->rho[0]};
  for (int i = 0; i < fitted->l; ++i)
    machine.support[i] = {static_cast<int>(pair.rows[fitted->sv_indices[i] - 1]), fitted->sv_coef[0][i]};
  return machine;
}

PairMachine fit_in_chunks(Device& cpu, const SparseRows& table, const PairRows& pair, const RbfSettings& settings,
                          Buffer<double>& memory) {
  return Chunking(cpu, table, pair, settings, memory).solve();
}

}  // namespace faultsweep
