#pragma once

#include <benchmark/benchmark.h>

#include "harness/bench/limits.h"
#include "harness/model/model_file.h"
#include "harness/sweep/configurations.h"

namespace faultsweep {

/// What one timed run did.
struct Done {
  Index items = 0;
  Index flops = 0;
  Index bytes = 0;
  bool float64 = false;
};

/// Registers benchmarks on one device, and times them all in one way.
class Suite {
 public:
  explicit Suite(Device& target) : device(target), limits(target) {}

  /// A body that throws is reported as that benchmark's error, and the rest still run.
  void add(const std::string& name, const std::function<void(benchmark::State&)>& body);
  /// Warms `work` up and then times it by the device's clock. It reports items/s and the share of the device's limit,
  /// and returns each run's seconds.
  std::vector<double> time(benchmark::State& state, const std::function<Done()>& work);

  Device& device;
  Limits limits;
  bool failed = false;
  /// What the benchmarks of one name share.
  std::shared_ptr<void> kept;
  std::string kept_for;
};

void add_op_benchmarks(Suite& suite);
/// Training, and inference at batches of 1 to 1,024.
void add_model_benchmarks(Suite& suite, const Params& given, const Dataset& dataset);
void add_saved_model_benchmarks(Suite& suite, const SavedModel& model, const Rows& rows);
/// What trials share: word2vec for statements, resampling for numeric rows.
void add_preparation_benchmarks(Suite& suite, const Params& params, const Dataset& dataset);

}  // namespace faultsweep
