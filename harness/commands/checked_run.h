#pragma once

#include "harness/commands/commands.h"
#include "harness/run/store.h"

namespace faultsweep {

/// What `run` and `submit` both begin with: the sweep, its table and its folder, read and checked. It writes nothing.
struct CheckedRun {
  explicit CheckedRun(const RunOptions& options);

  /// Throws InputError for what a CPU cannot run.
  void require_cpu() const;
  /// Describes the data and lists the trials.
  void print() const;
  /// The last run in the folder, if there is one that can be read.
  std::optional<SweepOutcome> last_run() const;
  /// Writes the plan, the summary, best.model and the report.
  void publish(const SweepOutcome& outcome) const;

  Sweep sweep;
  /// Every stage, or the one named and those that it starts from, but for any whose winner may be assumed.
  std::vector<std::size_t> stages;
  Dataset dataset;
  std::vector<std::vector<Configuration>> planned;
  Store store;
};

}  // namespace faultsweep
