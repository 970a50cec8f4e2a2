#pragma once

#include "harness/compare/differences.h"

namespace faultsweep {

/// Logarithms of a new time over an old one.
struct Slowdowns {
  std::vector<double> changes;
  double own_noise = 0;  ///< What repeating the work within one run shows.
  double seconds = 0;    ///< All that the old trials took.
};

/// Tests the times of the whole run, of each model or benchmark, and of each configuration.
class Speeds {
 public:
  Speeds(double threshold, bool is_bench) : threshold_(threshold), is_bench_(is_bench) {}

  void add(const std::string& name, const Measured& before, const Measured& after);
  void report(Differences& found) const;

 private:
  struct Single {
    std::string name;
    std::string family;
    double least_change;
    double noise;
  };

  bool test(const std::string& what, double change, double noise, Differences& found) const;

  double threshold_;
  bool is_bench_;
  std::map<std::string, Slowdowns> families_;
  std::vector<Single> configurations_;
};

}  // namespace faultsweep
