#pragma once

#include "harness/run/outcome.h"
#include "harness/run/trial.h"

namespace faultsweep {

/// Names trials by everything that their metrics depend on.
class TrialKeys {
 public:
  TrialKeys(const Sweep& sweep, const Dataset& dataset, const std::string& device_kind);
  std::string operator()(const Params& params, std::uint32_t seed);

 private:
  std::string common_;
  std::map<std::string, std::string> file_hashes_;
};

/// A results folder.
class Store {
 public:
  /// Touches nothing. Throws InputError if the folder holds another sweep, or other files that a run would overwrite.
  Store(std::filesystem::path folder, std::string sweep_name);

  /// One that a run has made. Throws InputError for any other folder.
  explicit Store(std::filesystem::path folder);
  static bool is_results(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  /// Makes the folder and marks it as this sweep's.
  void claim() const;

  /// Null without a record. A damaged one is reported on standard error, and counts as absent.
  /// `known` keeps what has been read.
  const TrialOutcome* find(const std::string& key, std::map<std::string, TrialOutcome>& known) const;
  Json record(const std::string& key) const;
  void write(const std::string& key, const Json& record) const;
  /// Adds keys to a record's timing, and returns the record.
  Json add_timing(const std::string& key, const Json& timing) const;

  /// The keys of all its records.
  std::vector<std::string> keys() const;
  /// Moves these trials' records and models into `replaced/`, or back where no new one has come.
  void set_aside(const std::vector<std::string>& keys) const;
  void bring_back(const std::vector<std::string>& keys) const;

  std::filesystem::path model_path(const std::string& key) const { return folder_ / "models" / (key + ".model"); }
  /// Makes best.model the model of the sweep's winner, or removes it if that is not saved.
  void publish_best(const SweepOutcome& outcome) const;
  /// Removes best.model and the page, which cannot say that they are an earlier run's.
  void withdraw() const;

 private:
  std::filesystem::path record_path(const std::string& key) const { return folder_ / "trials" / (key + ".json"); }

  std::filesystem::path folder_;
  std::string sweep_name_;
  mutable std::set<std::string> damaged_;
};

}  // namespace faultsweep
