#pragma once

#include "harness/run/store.h"
#include "harness/sweep/study.h"

namespace faultsweep {

/// A configuration's predicted label for each test row, under each seed.
using Predictions = std::vector<std::vector<int>>;

/// A paired bootstrap: each resample draws test rows and weighs the seeds, alike for every configuration.
/// Returns each one's mean metric, as [configuration][resample].
std::vector<std::vector<double>> bootstrap(const std::vector<Predictions>& configurations,
                                           const std::vector<int>& truth, int classes, int normal,
                                           const NamedMetric& metric);

struct Verdict {
  const char* word = "cannot tell";
  std::string claimant = {};
  /// The rival against which the claim stands worst, or why there is no test.
  std::string against = {};
  double difference = kUndefined;
  /// The 95% interval of that difference, with its upper end widened for the number of rivals.
  double low = kUndefined;
  double high = kUndefined;
};

/// Supported if its interval against every rival lies above zero. Contradicted if one lies below zero even when widened
/// for the number of rivals. `differences` are [rival][resample].
Verdict verdict_of(std::vector<std::vector<double>> differences, std::size_t& worst);

Verdict judge(const Claim& claim, const StageOutcome& stage, const SweepOutcome& outcome, const Store& store);

}  // namespace faultsweep
