#pragma once

#include "harness/data/dataset.h"

namespace faultsweep {

constexpr double kMostTrials = 1e6;
constexpr std::size_t kMostStages = 1000;

/// Every number from `least` to `most`, for a search to draw from.
struct Interval {
  double least;
  double most;
  bool logarithmic;
  bool whole;
};

struct Axis {
  std::string name;
  std::vector<Value> values;
  bool in_steps = false;                  ///< Its values are a range's, and so near ones are alike.
  std::optional<Interval> interval = {};  ///< In place of values.
};
/// A cross product.
using Grid = std::vector<Axis>;

enum class Method : std::uint8_t { kGrid, kRandom, kTpe };

struct Search {
  Method method = Method::kGrid;
  Index budget = 0;  ///< Configurations, for a method that draws them.
  std::uint32_t seed = 0;
  Index batch = 1;           ///< Configurations that TPE proposes at a time.
  Index halving_factor = 0;  ///< 0 without successive halving.
  Index halving_start = 3;

  /// Whether what runs depends on what has run.
  bool adaptive() const { return method == Method::kTpe || halving_factor > 0; }
};

struct SweepStage {
  std::string name;
  Params params = {};
  /// Their union. A stage without a grid has one without axes.
  std::vector<Grid> grids = {{}};
  /// Not empty for a comparison, which has a winner for each group.
  std::vector<std::string> best_by = {};
  /// The stage whose winners it starts from.
  std::optional<std::size_t> parent = {};
  Search search = {};
  /// The winners to take if a later stage is run without this one.
  std::vector<Params> assumed = {};
  /// Whether every configuration is timed alone, and not only the best.
  bool timed = false;
  /// Its keys for the report, as JSON: see study.h.
  std::string study = "{}";
};

/// A sweep file, with every key and value checked. Its `Params` hold only what the user gave.
struct Sweep {
  std::string name;
  std::string description;
  DataSpec data;
  Params params;
  /// From --set: these override the stages and the grids.
  Params pinned;
  std::vector<SweepStage> stages;
  std::vector<std::uint32_t> seeds = {0, 1, 2};
  NamedMetric objective = {"macro_f1", &Metrics::macro_f1};
};

struct Overrides {
  std::vector<std::string> sets;  ///< PATH=VALUE
  std::filesystem::path data;
};

/// Paths in `text` are relative to `file`, and those in `overrides` to the working folder. Throws InputError.
Sweep parse_sweep(std::string_view text, const std::filesystem::path& file, const Overrides& overrides);

/// From a file, or else from the shipped sweep of that name.
Sweep read_sweep(const std::filesystem::path& file, const Overrides& overrides);

/// Whether a stage inherits from an earlier one, through any number of others.
bool starts_from(const Sweep& sweep, std::size_t stage, std::size_t earlier);

/// The text of each file in sweeps/, by name. They are built into the program: see cmake/shipped_sweeps.cmake.
const std::map<std::string, std::string>& shipped_sweeps();

}  // namespace faultsweep
