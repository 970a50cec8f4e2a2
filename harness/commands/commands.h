// Each command returns the program's exit status, and throws InputError for bad usage or input.
#pragma once

#include "harness/compare/differences.h"
#include "harness/run/device_choice.h"
#include "harness/sweep/sweep.h"

namespace faultsweep {

enum ExitStatus : std::uint8_t { kDone = 0, kFault = 1, kBadInput = 2, kWorkLeft = 3 };

struct RunOptions {
  std::filesystem::path sweep;
  std::filesystem::path out;
  Overrides overrides;
  std::string stage;
  DeviceRequest device;
  bool dry_run = false;
  bool fresh = false;
  std::string shard;  ///< I/N
  bool trials_only = false;
  /// In seconds, with 0 for none.
  double time_limit = 0;
  double trial_timeout = 0;
};
ExitStatus run_command(const RunOptions& options);

struct SubmitOptions {
  RunOptions run;
  bool threads_given = false;
  std::size_t shards = 8;
  bool wait = false;
  std::vector<std::string> sbatch_flags;
};
ExitStatus submit_command(const SubmitOptions& options);

/// Of a results folder, a folder of them or a `bench` file.
ExitStatus report_command(const std::filesystem::path& path, const std::filesystem::path& out);

struct CompareOptions {
  std::filesystem::path old_path;
  std::filesystem::path new_path;
  Thresholds thresholds;
  bool across_hardware = false;
  bool across_data = false;
};
ExitStatus compare_command(const CompareOptions& options);

ExitStatus check_command(const DeviceRequest& request);

/// A saved model and a table for it.
struct ModelOptions {
  std::filesystem::path model;
  std::filesystem::path table = "-";
  Reading reading = {.prefix = "--"};
  DeviceRequest device = {.device = "cpu"};
  std::string label;
  std::vector<std::string> kept_columns;
  int words = 0;
  bool json = false;
  std::filesystem::path out;
};
ExitStatus predict_command(const ModelOptions& options);
ExitStatus evaluate_command(const ModelOptions& options);
ExitStatus update_command(const ModelOptions& options);

struct BenchOptions {
  DeviceRequest device;
  Overrides overrides;
  std::filesystem::path model;
  std::vector<std::string> benchmark_flags;
};
ExitStatus bench_command(const BenchOptions& options);

/// Lists the parameters of one model, or without a name of all.
ExitStatus models_command(const std::string& name);
/// Prints one shipped sweep, or without a name lists them.
ExitStatus sweeps_command(const std::string& name);
ExitStatus schema_command();

/// 0 rows means the table's usual number.
ExitStatus synth_command(const std::string& table, Index rows, std::uint32_t seed);

}  // namespace faultsweep
