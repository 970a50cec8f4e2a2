#include "harness/compare/differences.h"

#include <fmt/format.h>

#include <cmath>

#include "harness/compare/speeds.h"
#include "harness/run/outcome.h"

namespace faultsweep {
namespace {

double or_zero(double value) { return std::isfinite(value) ? value : 0; }

double standard_error(const std::vector<double>& values) {
  const Statistic statistic = statistic_of(values);
  return or_zero(statistic.sd / std::sqrt(statistic.n));
}

/// What drawing the old seeds anew could do, or less if the same seeds changed alike. The new run's own spread does
/// not count, or a collapse on some seeds would excuse itself.
double noise_between(const Score& before, const Score& after) {
  std::vector<double> changes;
  for (const auto& [seed, value] : before.by_seed) {
    if (after.by_seed.contains(seed)) changes.push_back(after.by_seed.at(seed) - value);
  }
  const bool paired =
      !changes.empty() && changes.size() == before.by_seed.size() && changes.size() == after.by_seed.size();
  const double redrawn = std::sqrt(2) * or_zero(before.standard_error);
  return kErrors * (paired ? std::min(redrawn, standard_error(changes)) : redrawn);
}

}  // namespace

Differences differences(const Results& old_results, const Results& new_results, const Thresholds& thresholds) {
  Differences found;
  if (!new_results.complete)
    found.faults.emplace_back("incomplete: the new run has trials or benchmarks that are missing or failed");
  if (!old_results.complete)
    found.remarks.emplace_back("the old run is incomplete, so only what it finished is compared");
  if (new_results.seeds < old_results.seeds)
    found.faults.push_back(
        fmt::format("missing: {} of the {} seeds", old_results.seeds - new_results.seeds, old_results.seeds));
  const std::multimap<std::string, Measured> newer(new_results.results.begin(), new_results.results.end());
  Speeds speeds(thresholds.slowdown, old_results.is_bench);
  std::size_t scores = 0;
  for (const auto& [name, before] : old_results.results) {
    const auto [first, end] = newer.equal_range(name);
    if (first == end) {
      found.faults.push_back("missing: " + name);
      continue;
    }
    // A grid that has gained an axis has several in the old one's place: the same one, or else the best on validation.
    const auto claim = [&params = before.params](const Measured& other) {
      return std::pair(other.params == params, or_zero(other.validation));
    };
    const Measured& after = std::max_element(first, end, [&](const auto& a, const auto& b) {
      return claim(a.second) < claim(b.second);
    })->second;
    if (thresholds.speeds) speeds.add(name, before, after);
    for (const auto& [metric, score] : thresholds.scores ? before.scores : decltype(before.scores)()) {
      const Score& now = after.scores.at(metric);
      const double noise = noise_between(score, now);
      ++scores;
      if (score.mean - or_zero(now.mean) > std::max(thresholds.score_drop, noise))
        found.faults.push_back(fmt::format("worse: {}: test {} fell from {:.4f} to {:.4f} (noise {:.4f})", name, metric,
                                           score.mean, now.mean, noise));
    }
  }
  if (scores > 0) found.remarks.push_back(fmt::format("{} scores compared", scores));
  speeds.report(found);
  return found;
}

}  // namespace faultsweep
