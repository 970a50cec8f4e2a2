#include "baselines/classical/rbf_chunks.h"

#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace faultsweep {
namespace {

/// Rows are named by their places in the pair.
class Chunks {
 public:
  Chunks(Device& cpu, const SparseRows& table, const PairRows& pair, const RbfSettings& settings,
         Buffer<double>& memory)
      : cpu_(cpu),
        table_(table),
        pair_(pair),
        settings_(settings),
        memory_(memory),
        all_(pair.rows.size()),
        coefficients_(all_.size()),
        sums_(all_.size()) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  PairMachine solve() {
    if (!converge()) fit(all_, settings_.tolerance);
    PairMachine machine{{}, offset_};
    for (const Index i : all_) {
      if (coefficients_[i] != 0) machine.support.push_back({static_cast<int>(pair_.rows[i]), coefficients_[i]});
    }
    return machine;
  }

 private:
  Index size() const { return std::ssize(all_); }
  int sign(Index i) const { return i < pair_.of_first ? 1 : -1; }
  bool at_cost(Index i) const { return std::abs(coefficients_[i]) >= settings_.cost; }
  bool is_free(Index i) const { return coefficients_[i] != 0 && !at_cost(i); }
  /// Whether a coefficient that is at a bound is at its upper one.
  bool can_fall(Index i) const { return (sign(i) > 0) == at_cost(i); }

  /// How far a row is on the right side of its margin, which is the inside for one at the whole cost.
  double slack(Index i) const { return (sign(i) * (sums_[i] - offset_) - 1) * (at_cost(i) ? -1 : 1); }

  Index count(bool (Chunks::*is)(Index) const) const { return std::ranges::count_if(all_, std::bind_front(is, this)); }
  Index count_wrong(const std::vector<Index>& rows) const {
    return std::ranges::count_if(rows, [&](Index i) { return slack(i) < -settings_.tolerance / 2; });
  }

  /// Returns false where one fit of all the rows would be quicker.
  bool converge() {
    // A fit is only as exact as its tolerance, so the rounds could circle. They take about a tenth of this.
    const Index most_rounds = 64 + 16 * size() / settings_.most_at_once;
    std::vector<Index> chunk = sample();
    double tolerance = settings_.tolerance;
    for (Index round = 0; round < most_rounds; ++round, chunk = next_chunk()) {
      const Index rows = std::ssize(chunk);
      if (rows > size() * (rows > settings_.most_precomputed ? 1 : 3) / 4) return false;
      add(fit(chunk, tolerance), all_, sums_);
      const Index on_margin = count(&Chunks::is_free);
      if (on_margin == 0) offset_ = middle_offset(chunk);
      // Where nearly every row lies on its margin, leaving rows out saves nothing.
      if (round == 0 && on_margin > rows * 3 / 4) return false;
      const double worst = worst_left_out(chunk);
      if (tolerance <= settings_.tolerance && worst <= tolerance / 2) return true;
      // Exactness is wasted on a fit while the rows outside it are far wrong.
      const double loosest = round == 0 ? 0.5 : tolerance;
      tolerance = std::max(settings_.tolerance, worst > tolerance ? std::min(worst / 8, loosest) : 0);
    }
    return false;
  }

  /// Evenly spaced rows, with the first of each class.
  std::vector<Index> sample() const {
    const Index spacing = size() <= settings_.most_at_once ? 1 : 4 * size() / settings_.most_at_once;
    std::vector<Index> chunk;
    std::ranges::copy_if(all_, std::back_inserter(chunk),
                         [&](Index i) { return i % spacing == 0 || i == pair_.of_first; });
    return chunk;
  }

  /// With no row on a margin a range of offsets is optimal. LIBSVM takes its middle too, unless rounding has left a
  /// coefficient just off its bound.
  double middle_offset(const std::vector<Index>& chunk) const {
    double least = -kInfinity<double>;
    double most = kInfinity<double>;
    for (const Index i : chunk) {
      const double limit = sums_[i] - sign(i);
      if (can_fall(i)) {
        least = std::max(least, limit);
      } else {
        most = std::min(most, limit);
      }
    }
    return (least + most) / 2;
  }

  /// How far the worst row that is not in `chunk` is on the wrong side.
  double worst_left_out(const std::vector<Index>& chunk) const {
    double worst = 0;
    for (const Index i : all_) worst = std::ranges::binary_search(chunk, i) ? worst : std::max(worst, -slack(i));
    return worst;
  }

  std::vector<Index> next_chunk() const {
    // Leaving out rows at the whole cost takes more rounds, and pays only where they are many.
    const bool holding = count(&Chunks::at_cost) > std::max(2 * count(&Chunks::is_free), settings_.most_at_once / 8);
    std::vector<Index> chunk;
    std::vector<Index> others;
    for (const Index i : all_) (is_free(i) || (at_cost(i) && !holding) ? chunk : others).push_back(i);
    std::ranges::stable_sort(others, {}, [&](Index i) { return slack(i); });
    const Index kept = std::ssize(chunk);
    const std::vector<Index> joining = holding ? balanced_choice(others, kept) : worst_choice(others, kept);
    chunk.insert(chunk.end(), joining.begin(), joining.end());
    std::ranges::sort(chunk);
    return chunk;
  }

  /// Which of `others`, which come worst first, join the `kept` rows. Some from the right side do too, since the next
  /// fit will move the margins. The rows grow by steps.
  std::vector<Index> worst_choice(const std::vector<Index>& others, Index kept) const {
    const Index step = std::max(kept, settings_.most_at_once / 6);
    return {others.begin(), others.begin() + std::min({std::ssize(others), count_wrong(others) + kept / 4, step})};
  }

  /// The same where rows at the whole cost are left out. The worst lie close together, and a few of them move the
  /// margin for the rest, so the choice is spread over all that are wrong.
  std::vector<Index> balanced_choice(const std::vector<Index>& others, Index kept) const {
    // The coefficients sum to zero, so one can rise only as another falls: half are of each kind.
    std::array<std::vector<Index>, 2> kinds;
    for (const Index i : others) kinds[can_fall(i) ? 1 : 0].push_back(i);
    const Index half = std::max(kept, settings_.most_at_once / 3) / 2;
    std::vector<bool> chosen(size());
    for (const std::vector<Index>& kind : kinds) {
      const Index reach = std::max(count_wrong(kind), half);
      for (Index k = 0; k < std::min(half, std::ssize(kind)); ++k) chosen[kind[k * reach / half]] = true;
    }
    // LIBSVM makes the chunk's own coefficients sum to zero, so those left out must too.
    Index surplus = 0;
    for (const Index i : others) surplus += at_cost(i) && !chosen[i] ? sign(i) : 0;
    std::vector<Index> choice;
    for (const Index i : others) {
      const bool evens = at_cost(i) && !chosen[i] && surplus * sign(i) > 0;
      surplus -= evens ? sign(i) : 0;
      if (chosen[i] || evens) choice.push_back(i);
    }
    return choice;
  }

  /// Returns the changes to the coefficients.
  std::vector<Entry> fit(const std::vector<Index>& chunk, double tolerance) {
    SparseRows some;
    PairRows places;
    std::vector<Entry> changes;
    std::vector<double> head_starts;
    for (const Index i : chunk) {
      places.rows.push_back(some.size());
      places.of_first += sign(i) > 0 ? 1 : 0;
      some.add_row(table_[pair_.rows[i]]);
      changes.push_back({static_cast<int>(i), -std::exchange(coefficients_[i], 0)});
      head_starts.push_back(sums_[i]);
    }
    if (count(&Chunks::at_cost) > 0) {
      add(changes, chunk, head_starts);
    } else {
      head_starts.clear();
    }
    RbfSettings settings = settings_;
    settings.tolerance = tolerance;
    const PairMachine machine = fit_at_once(LibsvmRows(cpu_, some, settings, memory_), places, settings, head_starts);
    offset_ = machine.offset;
    for (const Entry& vector : machine.support) {
      const double bound = std::round(vector.value / settings_.cost) * settings_.cost;
      const double value = std::abs(vector.value - bound) < 1e-13 * settings_.cost ? bound : vector.value;
      coefficients_[chunk[vector.index]] = value;
      changes[vector.index].value += value;
    }
    return changes;
  }

  /// To each of `rows`' sums, adds Σ term × K(term's row, that row).
  void add(const std::vector<Entry>& terms, const std::vector<Index>& rows, std::vector<double>& sums) const {
    SparseRows vectors;
    std::vector<double> weights;
    for (const Entry& term : terms) {
      if (term.value == 0) continue;
      vectors.add_row(table_[pair_.rows[term.index]]);
      weights.push_back(term.value);
    }
    const RbfKernel kernel(vectors, settings_.shape.width, settings_.shape.gamma);
    cpu_.in_parts(std::ssize(rows), 64, [&](Device&, Range part) {
      std::vector<double> values(kernel.size());
      for (Index i = part.begin; i < part.end; ++i) {
        kernel.against(table_[pair_.rows[rows[i]]], values.data());
        sums[i] += std::transform_reduce(values.begin(), values.end(), weights.begin(), 0.0);
      }
    });
  }

  Device& cpu_;
  const SparseRows& table_;
  const PairRows& pair_;
  const RbfSettings& settings_;
  Buffer<double>& memory_;
  std::vector<Index> all_;
  std::vector<double> coefficients_;
  std::vector<double> sums_;  ///< Each row's decision, before the offset.
  double offset_ = 0;
};

}  // namespace

PairMachine fit_in_chunks(Device& cpu, const SparseRows& table, const PairRows& pair, const RbfSettings& settings,
                          Buffer<double>& memory) {
  return Chunks(cpu, table, pair, settings, memory).solve();
}

}  // namespace faultsweep
