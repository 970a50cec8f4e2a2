#include "harness/commands/checked_run.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/columns.h"
#include "harness/data/description.h"
#include "harness/report/report.h"
#include "harness/run/plan.h"
#include "harness/run/summary.h"

namespace faultsweep {
namespace {

std::vector<std::size_t> stages_to_run(const Sweep& sweep, const std::string& only) {
  std::vector<std::string> names;
  names.reserve(sweep.stages.size());
  for (const SweepStage& stage : sweep.stages) names.push_back(stage.name);
  const auto named = static_cast<std::size_t>(std::ranges::find(names, only) - names.begin());
  if (!only.empty() && named == names.size())
    throw InputError("--stage: there is no stage {}; {}", quote(only), suggestion(only, names));
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (only.empty() || index == named || (starts_from(sweep, named, index) && sweep.stages[index].assumed.empty()))
      indices.push_back(index);
  }
  return indices;
}

std::filesystem::path results_folder(const Sweep& sweep, const RunOptions& options) {
  if (!options.out.empty()) return options.out;
  const std::filesystem::path& table = options.overrides.data;
  return std::filesystem::path("results") / (table.empty() ? sweep.name : sweep.name + "-" + table.stem().string());
}

}  // namespace

CheckedRun::CheckedRun(const RunOptions& options)
    : sweep(read_sweep(options.sweep, options.overrides)),
      stages(stages_to_run(sweep, options.stage)),
      dataset(load_dataset(sweep.data)),
      planned(preview(sweep, dataset.training)),
      store(results_folder(sweep, options), sweep.name) {
  dataset.set_objective(sweep.objective.field);
  if (!gpu_ordinal(options.device.device)) require_cpu();
}

void CheckedRun::require_cpu() const {
  for (const std::size_t stage : stages) require_fp32(planned[stage]);
}

std::optional<SweepOutcome> CheckedRun::last_run() const {
  try {
    return read_outcome(store);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CheckedRun::publish(const SweepOutcome& outcome) const {
  write_plan(outcome, store);
  write_summary(outcome, store.folder());
  store.publish_best(outcome);
  write_report(outcome, store);
}

void CheckedRun::print() const {
  const Json data = describe(dataset);
  fmt::print("{}\n{}", fmt::join(data_sentences(data), "\n"), in_columns(class_table(data)));
  std::size_t trials = 0;
  for (const std::size_t index : stages) {
    const SweepStage& stage = sweep.stages[index];
    fmt::print("{}{}{}:\n", stage.name,
               stage.parent ? fmt::format(", on top of what wins {}", sweep.stages[*stage.parent].name) : "",
               stage.search.method == Method::kTpe ? ", with random draws in place of TPE's"
               : stage.search.adaptive()           ? ", before halving"
                                                   : "");
    const std::vector<std::string> varied = varied_params(planned[index]);
    for (const Configuration& configuration : planned[index]) {
      for (const std::uint32_t seed : sweep.seeds)
        fmt::print("  {} seed={}\n", describe(configuration.params, varied), seed);
    }
    trials += planned[index].size() * sweep.seeds.size();
  }
  fmt::print("{} trial{}; nothing was run\n", trials, trials == 1 ? "" : "s");
}

}  // namespace faultsweep
