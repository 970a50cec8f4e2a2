#pragma once

#include "harness/data/dataset.h"
#include "harness/json.h"
#include "harness/run/device_choice.h"

namespace faultsweep {

constexpr int kRecordFormat = 1;

/// One configuration and seed.
struct Trial {
  std::string key;
  Params params;
  std::uint32_t seed = 0;
};

struct Fitted {
  std::unique_ptr<Classifier> classifier;
  Merit merit;
  double fit_seconds = 0;
};

/// Fits a trial's model on each fold, and adds to `record` its metrics over them all, its timing and its details.
/// Returns the first fold's model.
Fitted fit_and_score(const Trial& trial, const Dataset& dataset, Device& device, const Budget& budget, Json& record);

/// A record that so far says only which trial it is, and where it runs.
Json new_record(const Trial& trial, const Dataset& dataset, const DeviceChoice& device);
void mark_failed(Json& record, const std::string& error);

struct Loaded {
  std::unique_ptr<Classifier> classifier;
  double seconds;
};
Loaded timed_load(const Params& params, const State& state, Device& device);

/// Loads a model afresh, and times that and one raw row after another to its label. Returns keys for `timing`.
Json measure_serving(const Trial& trial, const State& state, const Dataset& dataset, Device& device);

Json json_of(const Metrics& metrics);

/// Labels as one string: a base-36 digit each, or two where there are over 36 classes.
std::string packed_labels(std::span<const int> labels, int classes);
/// Empty if it is not such a string.
std::vector<int> unpacked_labels(std::string_view text, int classes);

}  // namespace faultsweep
