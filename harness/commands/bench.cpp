#include <nlohmann/json.hpp>

#include "baselines/registry.h"
#include "harness/bench/suite.h"
#include "harness/build_info.h"
#include "harness/commands/commands.h"
#include "harness/files.h"
#include "harness/json.h"
#include "harness/model/model_input.h"
#include "models/input_error.h"

namespace faultsweep {
namespace {

void start_google_benchmark(std::vector<std::string> flags) {
  // It keeps a pointer to the program's name.
  static std::string program = "faultsweep";
  std::vector<char*> arguments = {program.data()};
  for (std::string& flag : flags) {
    // Its CSV needs the same counters in every benchmark.
    const bool format = flag.starts_with("--benchmark_format=") || flag.starts_with("--benchmark_out_format=");
    if (format && !flag.ends_with("=json") && !flag.ends_with("=console"))
      throw InputError("{}: the formats are console and json", quote(flag));
    arguments.push_back(flag.data());
  }
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (count > 1)
    throw InputError("bench does not take {}; Google Benchmark's flags are written --FLAG=VALUE; see --help",
                     quote(arguments[1]));
}

/// A sweep over every model, so that --data and --set mean here what they mean to `run`.
Sweep every_model(const char* synthetic, const Overrides& overrides) {
  for (const std::string& set : overrides.sets) {
    if (!set.starts_with("params.") && !set.starts_with("data."))
      throw InputError("--set {}: bench takes only params.NAME and data.NAME", quote(set));
  }
  Json sweep;
  sweep["data"]["synthetic"] = synthetic;
  sweep["grid"]["model"] = model_names();
  return parse_sweep(json_text(sweep), "bench", overrides);
}

ExitStatus run_suite(Suite& suite, const DeviceChoice& choice, const BenchOptions& options) {
  benchmark::AddCustomContext("commit", kCommit);
  benchmark::AddCustomContext("device", choice.description());
  benchmark::AddCustomContext("hardware", choice.hardware.name);
  benchmark::AddCustomContext("threads", std::to_string(choice.threads));
  if (!options.overrides.sets.empty()) benchmark::AddCustomContext("set", json_text(options.overrides.sets));
  benchmark::AddCustomContext("limit_fp32_gflops", fmt::format("{:.1f}", suite.limits.flops_per_second(false) / 1e9));
  benchmark::AddCustomContext("limit_fp64_gflops", fmt::format("{:.1f}", suite.limits.flops_per_second(true) / 1e9));

  if (benchmark::RunSpecifiedBenchmarks() == 0) return kBadInput;
  return suite.failed ? kFault : kDone;
}

ExitStatus bench_saved_model(const BenchOptions& options) {
  const SavedModel model = read_model(options.model);
  Reading reading{.prefix = "--set data."};
  for (const std::string& set : options.overrides.sets) {
    if (!set.starts_with("data.encoding=") && set != "data.decimal=," && set != "data.decimal=.")
      throw InputError("--set {}: with --model, bench takes only data.encoding and data.decimal", quote(set));
    (set.starts_with("data.encoding=") ? reading.encoding : reading.decimal) = set.substr(set.find('=') + 1);
  }
  ModelInput input(model, options.overrides.data, reading);
  if (!input.next()) throw InputError("{} has no rows under its header", input.table().file_name());
  const DeviceChoice choice = choose_device(options.device);
  const auto device = choice.open();
  about(options.model, [&] { model.open(*device); });
  Suite suite(*device);
  add_saved_model_benchmarks(suite, model, input.rows());
  benchmark::AddCustomContext(model.is_text() ? "statements" : "numeric_rows", input.table().file_name());
  return run_suite(suite, choice, options);
}

}  // namespace

ExitStatus bench_command(const BenchOptions& options) {
  start_google_benchmark(options.benchmark_flags);
  if (!options.model.empty()) return bench_saved_model(options);
  const Sweep sweep = every_model("logs", options.overrides);
  std::vector<Dataset> datasets = {load_dataset(sweep.data)};
  if (sweep.data.synthetic == "logs") datasets.push_back(load_dataset(every_model("bearings", options.overrides).data));
  const auto configurations = [&](bool text) { return Proposals(sweep, sweep.stages[0], {}, text).all(); };
  const DeviceChoice choice = choose_device(options.device);
  if (!choice.gpu) require_fp32(configurations(true));

  const auto device = choice.open();
  Suite suite(*device);
  add_op_benchmarks(suite);
  for (const Dataset& dataset : datasets) {
    bool first = true;
    for (const Configuration& configuration : configurations(dataset.training.is_text())) {
      const ModelSpec& model = model_named(configuration.params.text("model"));
      if (!model.takes(dataset.training.is_text())) continue;
      model.check(configuration.params, dataset.training);
      if (std::exchange(first, false)) add_preparation_benchmarks(suite, configuration.params, dataset);
      add_model_benchmarks(suite, configuration.params, dataset);
    }
    if (!first) benchmark::AddCustomContext(dataset.training.is_text() ? "statements" : "numeric_rows", dataset.name);
  }

  return run_suite(suite, choice, options);
}

}  // namespace faultsweep
