#pragma once

#include "harness/data/split.h"
#include "harness/json.h"
#include "harness/sweep/configurations.h"

namespace faultsweep {

/// The numbers of a record that a summary averages, under their names there.
constexpr std::array kMetricNames = {"accuracy", "macro_precision", "macro_recall", "macro_f1",
                                     "g_mean",   "minority_f1",     "loss"};
constexpr std::array kTimingNames = {"fit_seconds", "train_samples_per_s", "evaluations_per_s", "test_seconds"};

/// Times that were taken with nothing else running.
struct QuietTimes {
  double single_row_latency_us = kUndefined;
  double load_seconds = kUndefined;
  double test_seconds = kUndefined;
};

/// What a summary needs from one record.
struct TrialOutcome {
  /// Throws if the record is not whole.
  explicit TrialOutcome(const Json& record);

  double metric(Part part, std::string_view name) const;

  std::optional<std::string> error;
  std::array<std::array<double, kMetricNames.size()>, kParts> metrics{};
  std::array<double, kTimingNames.size()> timing{};
  QuietTimes quiet;
  std::string hardware;
  int threads = 0;
  std::vector<std::string> notes;
};

/// Over the seeds for which a number is defined. `sd` is the sample deviation, undefined for one seed.
struct Statistic {
  double mean = kUndefined;
  double sd = kUndefined;
  int n = 0;
};

/// Of the values that are finite.
Statistic statistic_of(std::vector<double> values);

/// One configuration, over its seeds.
struct ConfigurationOutcome {
  Configuration configuration;
  std::vector<std::string> keys;
  std::vector<const TrialOutcome*> trials;  ///< Null where there is no record yet.
  bool dropped = false;  ///< By successive halving. Its parameters are those of its last, shortened run.

  const Params& params() const { return configuration.params; }
  bool whole() const { return !trials.empty() && std::ranges::count(trials, nullptr) == 0; }
  bool failed() const;
  /// Whether it can win.
  bool ok() const { return whole() && !failed() && !dropped; }
  const char* status() const { return failed() ? "failed" : !whole() ? "unfinished" : dropped ? "dropped" : "ok"; }

  /// For each seed, and undefined where it has no result.
  std::vector<double> values(Part part, std::string_view name) const;
  Statistic metric(Part part, std::string_view name) const { return statistic_of(values(part, name)); }
  /// Undefined if the seeds ran on different hardware.
  Statistic timing(std::size_t index) const;
  /// Undefined unless every seed has a result.
  Merit merit(const NamedMetric& objective) const;
  /// The index of its best seed on validation. It must be ok.
  std::size_t best_trial(const NamedMetric& objective) const;
  QuietTimes quiet(const NamedMetric& objective) const {
    return ok() ? trials[best_trial(objective)]->quiet : QuietTimes();
  }
};

struct StageOutcome {
  std::string name;
  std::vector<std::string> best_by = {};
  bool drawn = false;  ///< Its configurations come from a random or TPE search.
  bool adaptive = false;
  std::string study = "{}";
  std::vector<ConfigurationOutcome> configurations = {};

  // Set by `judge`.
  std::vector<std::string> varied = {};
  std::vector<std::vector<std::size_t>> groups = {};
  /// For each group, the best of the configurations that are ok.
  std::vector<std::size_t> winners = {};

  void judge(const NamedMetric& objective);
  bool comparison() const { return !best_by.empty(); }
  bool is_winner(std::size_t index) const { return std::ranges::count(winners, index) > 0; }
  std::vector<std::size_t> all() const;
  std::vector<Configuration> plain() const;
};

/// Up to `count` of the candidates that are ok, best first, by mean validation objective and then loss.
std::vector<std::size_t> ranking(const StageOutcome& stage, std::vector<std::size_t> candidates,
                                 const NamedMetric& objective, std::size_t count);

/// A sweep as far as it has run. It needs neither the sweep file nor the table.
struct SweepOutcome {
  std::string name;
  std::string description;
  NamedMetric objective;
  std::vector<std::uint32_t> seeds;
  std::shared_ptr<const Json> data;  ///< See data/description.h.
  std::string test_labels;           ///< Packed as a record's predictions are.
  std::vector<StageOutcome> stages = {};
  /// The stage whose winner is the sweep's.
  std::string last_stage = {};
  /// What was taken as the winner of each stage that did not run.
  std::vector<std::string> assumptions = {};
  /// Whether `stages` holds all that was asked for.
  bool all_planned = false;
  /// Whether its winners have yet to be saved.
  bool interrupted = false;
  std::map<std::string, TrialOutcome> records = {};

  /// Every stage asked for has run, without a failed trial.
  bool complete() const;
  /// Its stage and its place there. The stage is null without one.
  std::pair<const StageOutcome*, std::size_t> best() const;
};

}  // namespace faultsweep
