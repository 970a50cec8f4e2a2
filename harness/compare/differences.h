#pragma once

#include "harness/compare/results.h"

namespace faultsweep {

/// A change counts once it is so many standard errors.
constexpr double kErrors = 3;

struct Thresholds {
  double score_drop = 0.01;
  /// As a share of the old time. Whole runs on a shared machine differ by up to a tenth.
  double slowdown = 0.12;
  bool scores = true;
  bool speeds = true;
};

struct Differences {
  /// Each drop beyond its threshold and beyond the noise, and each result that has gone.
  std::vector<std::string> faults;
  /// What was compared.
  std::vector<std::string> remarks;
};

Differences differences(const Results& old_results, const Results& new_results, const Thresholds& thresholds);

}  // namespace faultsweep
