#include "harness/run/plan.h"

#include <nlohmann/json.hpp>

#include "harness/files.h"
#include "harness/sweep/study.h"
#include "harness/whole_numbers.h"

namespace faultsweep {
namespace {

constexpr const char* kPlan = "plan.json";

/// A comparison's groups, for a summary that does not name them: the parameters that tell its winners apart.
void infer_best_by(StageOutcome& stage, const std::vector<Configuration>& winners) {
  for (const std::string& name : winners.size() > 1 ? varied_params(winners) : std::vector<std::string>()) {
    if (groups_of(stage.best_by, winners).size() < winners.size()) stage.best_by.push_back(name);
  }
}

SweepOutcome parse(const Json& plan) {
  SweepOutcome outcome{plan.at("name"),
                       plan.value("description", ""),
                       parse_metric({plan.at("objective"), "objective"}),
                       whole_numbers(plan.at("seeds")),
                       std::make_shared<Json>(whole_numbers(plan.at("data"))),
                       plan.value("test_labels", "")};
  outcome.all_planned = plan.at(plan.contains("all_planned") ? "all_planned" : "complete");
  outcome.assumptions = plan.value("assumptions", std::vector<std::string>());
  for (const Json& stage : plan.value("stages", Json::array()))
    outcome.stages.push_back(
        {stage.at("name"), stage.at("best_by"), stage.at("drawn"), stage.at("adaptive"), json_text(stage.at("study"))});

  std::map<std::string, std::vector<Configuration>> winners;
  for (const Json& entry : plan.at("configurations")) {
    const std::string name = entry.at("stage");
    auto stage = std::ranges::find(outcome.stages, name, &StageOutcome::name);
    if (stage == outcome.stages.end()) stage = outcome.stages.insert(stage, {name});
    const Configuration configuration{{}, stored_params(entry.at("params"))};
    const std::vector<std::string> keys = entry.at("trials");
    if (!configuration.params.contains("model") || (!keys.empty() && keys.size() != outcome.seeds.size()))
      throw InputError("a configuration lacks its model or a seed");
    stage->configurations.push_back(
        {configuration, keys, std::vector<const TrialOutcome*>(keys.size()), entry.value("status", "") == "dropped"});
    if (entry.value("winner", false)) winners[name].push_back(configuration);
  }
  for (StageOutcome& stage : outcome.stages) {
    if (!plan.contains("stages")) infer_best_by(stage, winners[stage.name]);
    stage.judge(outcome.objective);
  }
  outcome.last_stage = plan.value("last_stage", outcome.stages.empty() ? "" : outcome.stages.back().name);
  return outcome;
}

}  // namespace

Json head_of(const SweepOutcome& outcome) {
  Json head = {{"format", kRecordFormat},
               {"name", outcome.name},
               {"description", outcome.description},
               {"objective", outcome.objective.name},
               {"seeds", outcome.seeds},
               {"data", *outcome.data},
               {"assumptions", outcome.assumptions},
               {"last_stage", outcome.last_stage},
               {"stages", Json::array()}};
  for (const StageOutcome& stage : outcome.stages) {
    head["stages"].push_back({{"name", stage.name},
                              {"best_by", stage.best_by},
                              {"drawn", stage.drawn},
                              {"adaptive", stage.adaptive},
                              {"study", Json::parse(stage.study)}});
  }
  return head;
}

std::string with_configurations(const Json& head, const SweepOutcome& outcome,
                                const std::function<Json(const StageOutcome&, std::size_t)>& entry) {
  std::string text = json_text(head, 1);
  text.resize(text.rfind('\n'));
  text += ",\n \"configurations\": [";
  for (const StageOutcome& stage : outcome.stages) {
    for (std::size_t index = 0; index < stage.configurations.size(); ++index) {
      text += text.ends_with('[') ? "\n  " : ",\n  ";
      text += json_text(entry(stage, index));
    }
  }
  return text + "\n ]\n}\n";
}

void write_plan(const SweepOutcome& outcome, const Store& store) {
  Json head = head_of(outcome);
  head["all_planned"] = outcome.all_planned && !outcome.interrupted;
  head["test_labels"] = outcome.test_labels;
  write_file(store.folder() / kPlan,
             with_configurations(head, outcome, [](const StageOutcome& stage, std::size_t index) {
    const ConfigurationOutcome& result = stage.configurations[index];
    Json entry = {{"stage", stage.name}, {"trials", result.keys}};
    entry["params"] = json_of(result.params());
    if (result.dropped) entry["status"] = "dropped";
    return entry;
  }));
}

SweepOutcome parse_plan(const Json& plan) {
  try {
    if (plan.at("format") > kRecordFormat) throw InputError("it was written by a newer faultsweep");
    return parse(plan);
  } catch (const Json::exception& error) {
    throw InputError("it is damaged: {}", error.what());
  }
}

SweepOutcome read_outcome(const Store& store) {
  const auto path = store.folder() / (std::filesystem::exists(store.folder() / kPlan) ? kPlan : "summary.json");
  const Json plan = read_json(path);
  SweepOutcome outcome = about(path, [&] { return parse_plan(plan); });
  if (!std::filesystem::is_directory(store.folder() / "trials"))
    throw InputError("{} has no trials/ folder, and a report is made from the records there", store.folder().string());
  for (StageOutcome& stage : outcome.stages) {
    for (ConfigurationOutcome& result : stage.configurations) {
      for (std::size_t seed = 0; seed < result.keys.size(); ++seed)
        result.trials[seed] = store.find(result.keys[seed], outcome.records);
    }
    stage.judge(outcome.objective);
  }
  return outcome;
}

}  // namespace faultsweep
