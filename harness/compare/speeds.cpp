#include "harness/compare/speeds.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <set>

namespace faultsweep {
namespace {

/// As a logarithm: the most that chance is taken to do to one result among many, which is to double its time.
constexpr double kMostStraying = std::numbers::ln2;
/// Other work can add so much to a short trial, and so much to all the trials of one model among others, whatever share
/// of their time that is.
constexpr double kHiccupSeconds = 0.05;
constexpr double kJitterSeconds = 0.01;

double percent(double change) { return 100 * std::expm1(change); }

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// The standard deviation of some changes in time, from the gap between their 10th and 40th percentiles. The slower
/// half does not count, or a slowdown of part of a run would excuse itself.
double scatter(std::vector<double> changes) {
  constexpr double kDeviationsInGap = 1.028;
  std::ranges::sort(changes);
  const auto at = [&](double share) {
    const double place = share * static_cast<double>(changes.size() - 1);
    return std::lerp(changes[std::lround(std::floor(place))], changes[std::lround(std::ceil(place))],
                     place - std::floor(place));
  };
  return (at(0.4) - at(0.1)) / kDeviationsInGap;
}

// Other work on the machine only ever adds time, so the quickest repetition is the truest.
Slowdowns slowdowns(const Measured& before, const Measured& after, bool repetitions) {
  Slowdowns found;
  if (before.seconds.empty() || after.seconds.empty()) return found;
  if (!repetitions && before.seconds.size() == after.seconds.size()) {
    for (std::size_t seed = 0; seed < before.seconds.size(); ++seed)
      found.changes.push_back(std::log(after.seconds[seed] / before.seconds[seed]));
    return found;
  }
  found.changes.push_back(std::log(std::ranges::min(after.seconds) / std::ranges::min(before.seconds)));
  for (const Measured* result : {&before, &after})
    found.own_noise = std::max(found.own_noise, std::log(median(result->seconds) / std::ranges::min(result->seconds)));
  return found;
}

double noise_of_median(const std::vector<double>& changes) {
  return kErrors * 1.25 * scatter(changes) / std::sqrt(changes.size());
}

}  // namespace

void Speeds::add(const std::string& name, const Measured& before, const Measured& after) {
  const Slowdowns own = slowdowns(before, after, is_bench_);
  if (own.changes.empty()) return;
  Slowdowns& family = families_[before.family];
  family.changes.insert(family.changes.end(), own.changes.begin(), own.changes.end());
  family.own_noise = std::max(family.own_noise, own.own_noise);
  if (is_bench_) return;
  family.seconds += before.fit_seconds * static_cast<double>(before.seconds.size());
  configurations_.push_back({name, before.family, std::ranges::min(own.changes),
                             std::max(kMostStraying, std::log1p(kHiccupSeconds / before.fit_seconds))});
}

void Speeds::report(Differences& found) const {
  std::vector<double> all;
  std::vector<double> middles;
  for (const auto& [name, family] : families_) {
    all.insert(all.end(), family.changes.begin(), family.changes.end());
    middles.push_back(median(family.changes));
  }
  if (all.empty()) return;
  found.remarks.push_back(
      fmt::format("{} times compared; the median changed by {:+.1f}%", all.size(), percent(median(all))));
  if (middles.size() > 1) test("the whole run", median(all), noise_of_median(all), found);
  // Among many, one will stray by chance. How far the others strayed shows how far that can be.
  const double straying = middles.size() > 4 ? std::min(2 * kErrors * scatter(middles), kMostStraying) : 0;
  std::set<std::string> slower;
  for (const auto& [name, family] : families_) {
    const double jitter = family.seconds > 0 && middles.size() > 1 ? std::log1p(kJitterSeconds / family.seconds) : 0;
    const double noise = std::max({kErrors * family.own_noise, noise_of_median(family.changes), straying, jitter});
    if (test(name, median(family.changes), noise, found)) slower.insert(name);
  }
  for (const Single& one : configurations_) {
    if (!slower.contains(one.family)) test(one.name, one.least_change, one.noise, found);
  }
}

bool Speeds::test(const std::string& what, double change, double noise, Differences& found) const {
  const bool slower = change > std::log1p(threshold_) && change > noise;
  if (slower)
    found.faults.push_back(
        fmt::format("slower: {} takes {:.0f}% longer (noise {:.0f}%)", what, percent(change), percent(noise)));
  return slower;
}

}  // namespace faultsweep
