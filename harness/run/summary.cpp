#include "harness/run/summary.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "harness/columns.h"
#include "harness/data/csv.h"
#include "harness/files.h"
#include "harness/run/plan.h"
#include "harness/sweep/field.h"

namespace faultsweep {
namespace {

Json json_of(const Statistic& statistic) {
  Json object;
  object["mean"] = statistic.mean;
  object["sd"] = statistic.sd;
  object["n"] = statistic.n;
  return object;
}

Json entry_of(const StageOutcome& stage, std::size_t index, const NamedMetric& objective) {
  const ConfigurationOutcome& outcome = stage.configurations[index];
  Json entry = {{"stage", stage.name}, {"status", outcome.status()}, {"winner", stage.is_winner(index)}};
  // Growing an ordered object copies its members.
  entry.get_ref<Json::object_t&>().reserve(10);
  entry["params"] = json_of(outcome.configuration.params);
  entry["trials"] = outcome.keys;
  entry["metrics"] = {{"train", nullptr}, {"validation", nullptr}, {"test", nullptr}};
  for (const Part part : {kTrain, kValidation, kTest}) {
    Json& metrics = entry["metrics"][kPartNames[part]] = Json::object();
    metrics.get_ref<Json::object_t&>().reserve(kMetricNames.size());
    for (const char* name : kMetricNames) {
      Json& metric = metrics[name] = json_of(outcome.metric(part, name));
      if (part == kTest) metric["values"] = outcome.values(part, name);
    }
  }
  for (std::size_t i = 0; i < kTimingNames.size(); ++i) {
    Json& timing = entry["timing"][kTimingNames[i]] = json_of(outcome.timing(i));
    if (!outcome.ok() || timing.at("n") != outcome.trials.size()) continue;
    for (const TrialOutcome* trial : outcome.trials) timing["values"].push_back(trial->timing[i]);
  }
  if (stage.is_winner(index)) entry["best_trial"] = outcome.keys[outcome.best_trial(objective)];
  if (const QuietTimes quiet = outcome.quiet(objective); stage.is_winner(index) || std::isfinite(quiet.load_seconds)) {
    entry.update({{"single_row_latency_us", quiet.single_row_latency_us},
                  {"load_seconds", quiet.load_seconds},
                  {"quiet_test_seconds", quiet.test_seconds}});
  }
  return entry;
}

std::string cell_of(const Params& params, const std::string& name) {
  return params.contains(name) ? text_of(params.at(name)) : "";
}

std::string summary_csv(const SweepOutcome& outcome) {
  std::set<std::string> others;
  for (const StageOutcome& stage : outcome.stages) {
    for (const ConfigurationOutcome& result : stage.configurations) {
      for (const auto& [name, value] : result.configuration.params) others.insert(name);
    }
  }
  others.erase("model");
  std::vector<std::string> params = {"model"};
  params.insert(params.end(), others.begin(), others.end());

  std::string text = fmt::format("stage,status,winner,seeds,{}", fmt::join(params, ","));
  for (const char* part : kPartNames) {
    for (const char* name : kMetricNames) text += fmt::format(",{0}_{1}_mean,{0}_{1}_sd", part, name);
  }
  for (const char* name : kTimingNames) text += fmt::format(",{0}_mean,{0}_sd", name);
  text += ",data\n";

  const auto add = [&](const Statistic& statistic) {
    for (const double value : {statistic.mean, statistic.sd})
      text += std::isfinite(value) ? fmt::format(",{}", value) : ",";
  };
  for (const StageOutcome& stage : outcome.stages) {
    for (std::size_t index = 0; index < stage.configurations.size(); ++index) {
      const ConfigurationOutcome& result = stage.configurations[index];
      text += fmt::format("{},{},{},{}", csv_cell(stage.name), result.status(), stage.is_winner(index),
                          result.metric(kTest, "accuracy").n);
      for (const std::string& name : params) text += "," + csv_cell(cell_of(result.configuration.params, name));
      for (const Part part : {kTrain, kValidation, kTest}) {
        for (const char* name : kMetricNames) add(result.metric(part, name));
      }
      for (std::size_t i = 0; i < kTimingNames.size(); ++i) add(result.timing(i));
      text += fmt::format(",{}\n", csv_cell(outcome.data->at("name").get<std::string>()));
    }
  }
  return text;
}

std::string shown(const Statistic& statistic) {
  if (statistic.n == 0) return "-";
  return statistic.n == 1 ? fmt::format("{:.4f}", statistic.mean)
                          : fmt::format("{:.4f} ± {:.4f}", statistic.mean, statistic.sd);
}

}  // namespace

std::set<std::string> hardware_of(const SweepOutcome& outcome) {
  std::set<std::pair<std::string, int>> kinds;
  for (const StageOutcome& stage : outcome.stages) {
    for (const ConfigurationOutcome& result : stage.configurations) {
      for (const TrialOutcome* trial : result.trials) {
        if (trial != nullptr) kinds.emplace(trial->hardware, trial->threads);
      }
    }
  }
  std::set<std::string> names;
  for (const auto& [hardware, threads] : kinds)
    names.insert(fmt::format("{}, {} thread{}", hardware, threads, threads == 1 ? "" : "s"));
  return names;
}

std::string summary_json(const SweepOutcome& outcome) {
  Json head = {{"format", kRecordFormat}, {"name", outcome.name}, {"complete", outcome.complete()}};
  head.update(head_of(outcome));
  head["hardware"] = hardware_of(outcome);
  const auto entry = [&](const StageOutcome& stage, std::size_t index) {
    return entry_of(stage, index, outcome.objective);
  };
  const auto [stage, index] = outcome.best();
  head["best"] = stage == nullptr ? Json() : entry(*stage, index);
  return with_configurations(head, outcome, entry);
}

void write_summary(const SweepOutcome& outcome, const std::filesystem::path& folder) {
  write_file(folder / "summary.csv", summary_csv(outcome));
  write_file(folder / "summary.json", summary_json(outcome));
}

std::string leader_board(const StageOutcome& stage, const NamedMetric& objective) {
  const std::vector<std::size_t> all = stage.all();
  const auto best =
      stage.comparison() ? ranking(stage, stage.winners, objective, 20) : ranking(stage, all, objective, 5);
  if (best.empty()) return fmt::format("{}: no configuration ran on all its seeds\n", stage.name);

  const char* second = objective.field == &Metrics::accuracy ? "macro_f1" : "accuracy";
  // Models of many kinds have too many parameters for a terminal.
  const std::vector<std::string>& names = stage.comparison() && stage.varied.size() > 5 ? stage.best_by : stage.varied;
  std::vector<std::vector<std::string>> rows = {names};
  rows[0].insert(rows[0].end(), {fmt::format("validation {}", objective.name), fmt::format("test {}", objective.name),
                                 fmt::format("test {}", second), "latency"});
  for (const std::size_t index : best) {
    const ConfigurationOutcome& result = stage.configurations[index];
    std::vector<std::string>& row = rows.emplace_back();
    for (const std::string& name : names) row.push_back(cell_of(result.configuration.params, name));
    row.insert(row.end(), {shown(result.metric(kValidation, objective.name)),
                           shown(result.metric(kTest, objective.name)), shown(result.metric(kTest, second))});
    const double latency = result.quiet(objective).single_row_latency_us;
    if (std::isfinite(latency)) row.push_back(fmt::format("{:.1f} µs", latency));
  }
  return fmt::format("{}: the best {}of {} configuration{}\n{}", stage.name,
                     stage.comparison() ? "in each group, " : "", all.size(), all.size() == 1 ? "" : "s",
                     in_columns(rows));
}

}  // namespace faultsweep
