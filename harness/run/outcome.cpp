#include "harness/run/outcome.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "harness/whole_numbers.h"

namespace faultsweep {
Statistic statistic_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  Statistic statistic{.n = static_cast<int>(values.size())};
  if (values.empty()) return statistic;
  statistic.mean = std::accumulate(values.begin(), values.end(), 0.0) / statistic.n;
  double squares = 0;
  for (const double value : values) squares += (value - statistic.mean) * (value - statistic.mean);
  if (statistic.n > 1) statistic.sd = std::sqrt(squares / (statistic.n - 1));
  return statistic;
}

TrialOutcome::TrialOutcome(const Json& record)
    : hardware(record.at("provenance").at("device")),
      threads(whole_numbers(record.at("provenance")).value("threads", 0)) {
  if (record.at("status") != "ok") {
    error = record.at("error").get<std::string>();
    return;
  }
  for (const Part part : {kTrain, kValidation, kTest}) {
    const Json& measured = record.at("metrics").at(kPartNames[part]);
    for (std::size_t i = 0; i < kMetricNames.size(); ++i)
      metrics[part][i] = number_or_undefined(measured.at(kMetricNames[i]));
  }
  whole_numbers(record.at("metrics").at("test").value("confusion", Json()));
  const Json& times = record.at("timing");
  for (std::size_t i = 0; i < kTimingNames.size(); ++i) timing[i] = number_or_undefined(times.at(kTimingNames[i]));
  quiet = {times.value("single_row_latency_us", kUndefined), times.value("load_seconds", kUndefined),
           times.value("quiet_test_seconds", kUndefined)};
  notes = record.at("notes").get<std::vector<std::string>>();
}

double TrialOutcome::metric(Part part, std::string_view name) const {
  return metrics[part].at(std::ranges::find(kMetricNames, name) - kMetricNames.begin());
}

bool ConfigurationOutcome::failed() const {
  return std::ranges::any_of(trials, [](const TrialOutcome* trial) { return trial != nullptr && trial->error; });
}

std::vector<double> ConfigurationOutcome::values(Part part, std::string_view name) const {
  std::vector<double> all;
  all.reserve(trials.size());
  for (const TrialOutcome* trial : trials)
    all.push_back(trial == nullptr || trial->error ? kUndefined : trial->metric(part, name));
  return all;
}

Statistic ConfigurationOutcome::timing(std::size_t index) const {
  std::vector<double> all;
  const TrialOutcome* last = nullptr;
  for (const TrialOutcome* trial : trials) {
    if (trial == nullptr || trial->error) continue;
    if (last != nullptr && last->hardware != trial->hardware) return {};
    all.push_back((last = trial)->timing[index]);
  }
  return statistic_of(all);
}

Merit ConfigurationOutcome::merit(const NamedMetric& objective) const {
  return whole() && !failed() ? Merit{metric(kValidation, objective.name).mean, metric(kValidation, "loss").mean}
                              : Merit();
}

std::size_t ConfigurationOutcome::best_trial(const NamedMetric& objective) const {
  const auto merit_of = [&](const TrialOutcome* trial) {
    return Merit{trial->metric(kValidation, objective.name), trial->metric(kValidation, "loss")};
  };
  return std::ranges::min_element(trials, &Merit::beats, merit_of) - trials.begin();
}

std::vector<std::size_t> ranking(const StageOutcome& stage, std::vector<std::size_t> candidates,
                                 const NamedMetric& objective, std::size_t count) {
  std::erase_if(candidates, [&](std::size_t index) { return !stage.configurations[index].ok(); });
  std::vector<Merit> merits;
  merits.reserve(candidates.size());
  for (const std::size_t index : candidates) merits.push_back(stage.configurations[index].merit(objective));
  std::vector<std::size_t> best;
  while (best.size() < count && !candidates.empty()) {
    const auto top = std::ranges::min_element(merits, &Merit::beats) - merits.begin();
    best.push_back(candidates[top]);
    candidates.erase(candidates.begin() + top);
    merits.erase(merits.begin() + top);
  }
  return best;
}

std::vector<std::size_t> StageOutcome::all() const {
  std::vector<std::size_t> indices(configurations.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::vector<Configuration> StageOutcome::plain() const {
  std::vector<Configuration> all;
  all.reserve(configurations.size());
  for (const ConfigurationOutcome& result : configurations) all.push_back({{}, result.params()});
  return all;
}

void StageOutcome::judge(const NamedMetric& objective) {
  const std::vector<Configuration> all = plain();
  varied = varied_params(all);
  groups = groups_of(best_by, all);
  winners.clear();
  for (const auto& group : groups) std::ranges::copy(ranking(*this, group, objective, 1), std::back_inserter(winners));
}

bool SweepOutcome::complete() const {
  return all_planned && !interrupted && std::ranges::all_of(stages, [](const StageOutcome& stage) {
    return std::ranges::all_of(stage.configurations,
                               [](const ConfigurationOutcome& result) { return result.whole() && !result.failed(); });
  });
}

std::pair<const StageOutcome*, std::size_t> SweepOutcome::best() const {
  const auto last = std::ranges::find(stages, last_stage, &StageOutcome::name);
  if (last == stages.end() || last->winners.empty()) return {nullptr, 0};
  return {&*last, ranking(*last, last->winners, objective, 1)[0]};
}

}  // namespace faultsweep
