#include "harness/compare/results.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/files.h"
#include "harness/run/plan.h"
#include "harness/run/summary.h"
#include "harness/sweep/study.h"

namespace faultsweep {
namespace {

Measured result_of(const Json& entry, const SweepOutcome& outcome) {
  const std::vector<std::uint32_t>& seeds = outcome.seeds;
  Measured result{entry.at("params").at("model"), entry.at("winner")};
  result.params = json_text(entry.at("params"));
  result.validation = number_or_undefined(entry.at("metrics").at("validation").at(outcome.objective.name).at("mean"));
  result.fit_seconds = number_or_undefined(entry.at("timing").at("fit_seconds").at("mean"));
  for (const std::string& metric : objective_names()) {
    const Json& statistic = entry.at("metrics").at("test").at(metric);
    Score& score = result.scores[metric] = {number_or_undefined(statistic.at("mean")),
                                            {},
                                            number_or_undefined(statistic.at("sd")) / std::sqrt(seeds.size())};
    for (std::size_t i = 0; statistic.contains("values") && i < seeds.size(); ++i)
      score.by_seed[seeds[i]] = number_or_undefined(statistic.at("values").at(i));
  }
  // A rate leaves out shared preparation, and does not change with the epoch at which training stopped.
  for (const std::string name : {"train_samples_per_s", "evaluations_per_s", "fit_seconds"}) {
    const Json& statistic = entry.at("timing").at(name);
    if (statistic.at("mean").is_null()) continue;
    for (const Json& value : statistic.value("values", Json::array({statistic.at("mean")})))
      result.seconds.push_back(name == "fit_seconds" ? value.get<double>() : 1 / value.get<double>());
    break;
  }
  return result;
}

Results from_summary(const Json& summary, const Results* like) {
  const SweepOutcome outcome = parse_plan(summary);
  Results read{false,
               summary.at("complete"),
               outcome.name,
               outcome.objective.name,
               fmt::format("{}", fmt::join(summary.value("hardware", std::vector<std::string>()), "; ")),
               summary.at("data").at("hash"),
               summary.at("data").at("name"),
               {},
               {}};
  read.seeds = outcome.seeds.size();
  for (const StageOutcome& stage : outcome.stages) {
    // What a search tries depends on what it finds, so only its winners can be matched.
    read.naming[stage.name] = like != nullptr && like->naming.contains(stage.name) ? like->naming.at(stage.name)
                              : stage.adaptive                                     ? stage.best_by
                                                                                   : stage.varied;
  }

  for (const Json& entry : summary.at("configurations")) {
    const StageOutcome& stage =
        *std::ranges::find(outcome.stages, entry.at("stage").get<std::string>(), &StageOutcome::name);
    if (entry.at("status") != "ok" || (stage.adaptive && entry.at("winner") != true)) continue;
    const std::string name =
        fmt::format("{}: {}", stage.name, describe(stored_params(entry.at("params")), read.naming.at(stage.name)));
    read.results.emplace_back(name + (stage.adaptive ? " (winner)" : ""), result_of(entry, outcome));
  }
  return read;
}

Results from_bench(const Json& file) {
  const Json& context = file.at("context");
  Results read{.is_bench = true,
               .name = "bench",
               .objective = "",
               .hardware = fmt::format("{}, {} threads", context.at("hardware").get<std::string>(),
                                       context.at("threads").get<std::string>()),
               .data = "",
               .data_name = "",
               .results = {},
               .naming = {}};
  for (const char* key : {"statements", "numeric_rows", "set"}) {
    if (context.contains(key)) read.data += (read.data.empty() ? "" : ", ") + context.at(key).get<std::string>();
  }
  read.data_name = read.data;
  const Json units = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  for (const Json& entry : file.at("benchmarks")) {
    const bool only_median = entry.value("aggregate_name", "") == "median";
    read.complete &= !entry.value("error_occurred", false);
    if (entry.value("error_occurred", false) || (entry.contains("aggregate_name") && !only_median)) continue;
    std::string name = entry.value("run_name", entry.at("name").get<std::string>());
    name = name.substr(0, name.rfind("/manual_time"));
    auto found = std::ranges::find(read.results, name, &decltype(read.results)::value_type::first);
    if (found == read.results.end()) found = read.results.insert(found, {name, {name}});
    if (!only_median || found->second.seconds.empty())
      found->second.seconds.push_back(entry.at("real_time").get<double>() *
                                      units.at(entry.at("time_unit").get<std::string>()).get<double>());
    for (const auto& [key, value] : entry.items()) {
      if (value.is_number()) found->second.counters[key] = value;
    }
  }
  return read;
}

}  // namespace

Results read_results(const std::filesystem::path& path, const Results* like) {
  const std::filesystem::path file = std::filesystem::is_directory(path) ? path / "summary.json" : path;
  const Json json = read_json(file);
  return about(file, [&] {
    try {
      if (json.contains("benchmarks")) return from_bench(json);
      Results read = from_summary(json, like);
      // An older summary does not name its hardware, and its records do.
      if (!json.contains("hardware") && Store::is_results(path))
        read.hardware = fmt::format("{}", fmt::join(hardware_of(read_outcome(Store(path))), "; "));
      return read;
    } catch (const Json::exception& error) {
      throw InputError("it is neither a sweep's summary nor a `bench` file: {}", error.what());
    }
  });
}

}  // namespace faultsweep
