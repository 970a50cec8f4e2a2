#pragma once

#include "kernels/ops/colony.h"
#include "kernels/stopwatch.h"
#include "models/classifier.h"

namespace faultsweep {

/// A bee colony taken through its cycles on a trial's rows, within a budget.
class ColonySearch {
 public:
  ColonySearch(Device& device, const LabelledRows& rows, int classes, const Params& params, std::uint32_t seed);

  static ParamSpecs params();
  static Index bytes(const Params& params, Index rows, Index classes);

  /// Runs at least one cycle in all, and returns the best input weights so far.
  std::vector<double> run(const Budget& budget, FitReport& report);

 private:
  Stopwatch since_start_;
  Device& device_;
  Index cycles_;
  ElmProblemMemory rows_;
  Colony colony_;
  Index cycle_ = 0;
  std::map<std::string, std::vector<double>> curve_;
  double seconds_ = since_start_.seconds();
};

}  // namespace faultsweep
