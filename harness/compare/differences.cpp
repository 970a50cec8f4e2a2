#include "harness/compare/differences.h"

#include <fmt/format.h>

#include <cmath>

#include "harness/run/outcome.h"

namespace faultsweep {
namespace {

/// A change counts once it is so many standard errors.
constexpr double kErrors = 3;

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

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// A standard deviation that a few outliers do not change.
double scatter(std::vector<double> values) {
  const double middle = median(values);
  for (double& value : values) value = std::abs(value - middle);
  return 1.4826 * median(values);
}

/// Logarithms of a new time over an old one.
struct Slowdowns {
  std::vector<double> changes;
  double own_noise = 0;  ///< What repeating the work within one run shows.
};

// Other work on the machine only ever adds time, so the quickest repetition is the truest.
void add_times(const Measured& before, const Measured& after, bool repetitions, Slowdowns& family) {
  if (before.seconds.empty() || after.seconds.empty()) return;
  if (!repetitions && before.seconds.size() == after.seconds.size()) {
    for (std::size_t seed = 0; seed < before.seconds.size(); ++seed)
      family.changes.push_back(std::log(after.seconds[seed] / before.seconds[seed]));
    return;
  }
  family.changes.push_back(std::log(std::ranges::min(after.seconds) / std::ranges::min(before.seconds)));
  for (const Measured* result : {&before, &after})
    family.own_noise =
        std::max(family.own_noise, std::log(median(result->seconds) / std::ranges::min(result->seconds)));
}

void compare_speeds(const std::map<std::string, Slowdowns>& families, double threshold, Differences& found) {
  std::vector<double> all;
  std::vector<double> middles;
  for (const auto& [name, family] : families) {
    all.insert(all.end(), family.changes.begin(), family.changes.end());
    if (!family.changes.empty()) middles.push_back(median(family.changes));
  }
  if (all.empty()) return;
  const auto percent = [](double change) { return 100 * std::expm1(change); };
  const auto test = [&](const std::string& what, double change, double noise) {
    if (change > std::log1p(threshold) && change > noise)
      found.faults.push_back(
          fmt::format("slower: {} takes {:.0f}% longer (noise {:.0f}%)", what, percent(change), percent(noise)));
  };
  const auto noise_of_median = [](const std::vector<double>& changes) {
    return kErrors * 1.25 * scatter(changes) / std::sqrt(changes.size());
  };
  found.remarks.push_back(
      fmt::format("{} times compared; the median changed by {:+.1f}%", all.size(), percent(median(all))));
  if (middles.size() > 1) test("the whole run", median(all), noise_of_median(all));
  // Among many, one will stray by chance. How far the others strayed shows how far that can be.
  const double straying = middles.size() > 4 ? 2 * kErrors * scatter(middles) : 0;
  for (const auto& [name, family] : families) {
    if (!family.changes.empty())
      test(name, median(family.changes),
           std::max({kErrors * family.own_noise, noise_of_median(family.changes), straying}));
  }
}

}  // namespace

Differences differences(const Results& old_results, const Results& new_results, const Thresholds& thresholds) {
  Differences found;
  if (!new_results.complete)
    found.faults.emplace_back("incomplete: the new run has trials or benchmarks that are missing or failed");
  if (new_results.seeds < old_results.seeds)
    found.faults.push_back(
        fmt::format("missing: {} of the {} seeds", old_results.seeds - new_results.seeds, old_results.seeds));
  const std::multimap<std::string, Measured> newer(new_results.results.begin(), new_results.results.end());
  std::map<std::string, Slowdowns> families;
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
    if (thresholds.speeds) add_times(before, after, old_results.is_bench, families[before.family]);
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
  compare_speeds(families, thresholds.slowdown, found);
  return found;
}

}  // namespace faultsweep
