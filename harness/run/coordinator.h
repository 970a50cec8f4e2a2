#pragma once

#include "harness/run/progress.h"
#include "harness/run/scheduler.h"
#include "harness/run/store.h"

namespace faultsweep {

struct TrialCounts {
  std::size_t ran = 0;
  std::size_t reused = 0;
  std::size_t failed = 0;
};

/// One of several processes that share a sweep through its folder alone.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

struct RunScope {
  /// The stages to run. Any other counts only if it has already run.
  std::vector<std::size_t> stages;
  /// Whether to reuse no earlier record.
  bool fresh = false;
  Shard shard = {};
  /// Whether another run will save the winners and report.
  bool trials_only = false;
};

/// Takes a sweep through its stages: runs the trials that have no record yet, and picks the winners.
class Coordinator {
 public:
  Coordinator(const Sweep& sweep, const Dataset& dataset, Scheduler& scheduler, const Store& store, RunScope scope);

  const SweepOutcome& run();

  const TrialCounts& counts() const { return counts_; }
  /// Why this process ended with work of its own left, or nothing.
  const std::string& stopped() const { return stopped_; }
  bool saved_every_winner() const { return saved_every_winner_; }

 private:
  /// These fill in the last stage of the outcome, and return false if a record is still missing. Unless the stage is
  /// `active_`, they only look for records.
  bool fill_stage(const SweepStage& stage, Proposals& proposals);
  bool halve(const SweepStage& stage);
  bool fill(const std::vector<std::size_t>& indices);

  void run_trials(const std::vector<Trial>& trials);
  /// So that an earlier run's summary cannot pass for this one's, and `report` can show a run that was killed.
  void checkpoint();
  /// Saves the winners and times the best. Returns false after a stop.
  bool serve(const StageOutcome& stage);
  bool serve(const ConfigurationOutcome& result, bool is_winner, bool if_at_hand);

  const Sweep& sweep_;
  const Dataset& dataset_;
  Scheduler& scheduler_;
  const Store& store_;
  RunScope scope_;
  TrialKeys keys_;
  SweepOutcome outcome_;
  bool active_ = false;
  std::optional<Progress> progress_;
  std::optional<Stopwatch> since_checkpoint_;
  std::set<std::string> ran_;
  std::set<std::string> reused_;
  std::set<std::string> notes_;
  TrialCounts counts_;
  std::string stopped_;
  bool saved_every_winner_ = true;
};

}  // namespace faultsweep
