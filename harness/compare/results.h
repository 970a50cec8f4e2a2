// A results folder or a `bench` file, as the scores and times that can be compared with another's.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "models/metrics.h"

namespace faultsweep {

struct Score {
  double mean;
  /// By seed. An older summary gives only their deviation.
  std::map<std::uint32_t, double> by_seed;
  double standard_error;
};

struct Measured {
  std::string family;  ///< The model, or the benchmark.
  bool winner = false;
  std::map<std::string, Score> scores = {};
  /// Seconds for a unit of its work, in each seed or repetition.
  std::vector<double> seconds = {};
  std::map<std::string, double> counters = {};
  std::string params = {};
  double validation = 0;
  double fit_seconds = 0;
};

struct Results {
  bool is_bench = false;
  bool complete = true;
  std::string name;
  std::string objective;
  std::string hardware;
  /// Equal for the same rows, or for benchmarks of the same tables and settings.
  std::string data;
  std::string data_name;
  /// Those that succeeded, in order.
  std::vector<std::pair<std::string, Measured>> results;
  /// The parameters that name a stage's configurations.
  std::map<std::string, std::vector<std::string>> naming;
  std::size_t seeds = 0;
};

/// Configurations are named by the parameters that vary in their stage of `like`, if it is given. Throws InputError.
Results read_results(const std::filesystem::path& path, const Results* like = nullptr);

}  // namespace faultsweep
