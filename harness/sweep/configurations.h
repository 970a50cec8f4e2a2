#pragma once

#include "harness/sweep/sampler.h"

namespace faultsweep {

struct Configuration {
  /// What the user gave, which a later stage inherits. Defaults are not inherited, because each model has its own.
  Params given;
  /// Every parameter of its model, and no other.
  Params params;
};

/// A stage's distinct configurations, starting from each of `starts`: its parent's winners, or none for a first stage.
class Proposals {
 public:
  Proposals(const Sweep& sweep, const SweepStage& stage, const std::vector<Configuration>& starts, bool text);

  /// The next to run, or none at the end. `merits` are those of all so far. Only TPE takes more than one call.
  std::vector<Configuration> next(std::span<const Merit> merits);
  /// All of them before anything has run, with random draws standing in for TPE's.
  std::vector<Configuration> all();
  /// Those that the stage names under `assume`.
  std::vector<Configuration> assumed() const;

 private:
  /// One search, from one start.
  struct Walk {
    Params base;
    Sampler sampler;
    std::vector<std::pair<Sampler::Point, std::size_t>> tried = {};  ///< With each one's place among the merits.
  };
  Configuration resolve(const Params& base, const Params& point) const;
  bool add(const Params& base, const Params& point, std::vector<Configuration>& out);
  void add_grids(const Params& base, std::vector<Configuration>& out);
  /// Adds the first candidate that is new, or failing that a random point. Returns false if the space is used up.
  bool add_one(Walk& walk, const std::vector<Sampler::Point>& candidates, std::vector<Configuration>& out);

  const Sweep& sweep_;
  const SweepStage& stage_;
  bool text_;
  std::vector<Walk> walks_;
  std::set<std::string> seen_;
};

/// Every stage's configurations before anything has run, with each group's first standing in for its winner.
/// Throws InputError for a sweep that is too large or that does not suit the data.
std::vector<std::vector<Configuration>> preview(const Sweep& sweep, const TrainingData& data);

/// Throws InputError for any other precision: a CPU would compute in fp32, and the results would claim otherwise.
void require_fp32(const std::vector<Configuration>& configurations);

/// The indices of the configurations in each group of a comparison, or in the one group of any other stage.
std::vector<std::vector<std::size_t>> groups_of(const std::vector<std::string>& best_by,
                                                const std::vector<Configuration>& configurations);

/// The parameters whose values differ among the configurations that take them. `model` comes first.
std::vector<std::string> varied_params(const std::vector<Configuration>& configurations);

/// "model=elm hidden_nodes=3", for the named parameters that it has.
std::string describe(const Params& params, const std::vector<std::string>& names);

}  // namespace faultsweep
