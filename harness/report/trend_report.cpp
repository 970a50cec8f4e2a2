#include "harness/compare/results.h"
#include "harness/report/labels.h"
#include "harness/report/report.h"

namespace faultsweep {
namespace {

using Nights = std::vector<std::pair<std::string, Results>>;

Nights nights_in(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (!entry.is_symlink() && std::filesystem::exists(entry.path() / "summary.json")) paths.insert(entry);
  }
  Nights nights;
  for (const auto& path : paths) {
    try {
      nights.emplace_back(path.filename(), read_results(path));
    } catch (const InputError& error) {
      fmt::print(stderr, "note: left out: {}\n", error.what());
    }
  }
  return nights;
}

/// The score of a night's last winner of one model, and the median time of all its trials.
std::pair<double, double> standing(const Results& night, const std::string& model, const std::string& objective) {
  double score = kUndefined;
  std::vector<double> seconds;
  for (const auto& [name, result] : night.results) {
    if (result.family != model) continue;
    if (result.winner) score = result.scores.at(objective).mean;
    seconds.insert(seconds.end(), result.seconds.begin(), result.seconds.end());
  }
  std::ranges::sort(seconds);
  return {score, seconds.empty() ? kUndefined : seconds[seconds.size() / 2]};
}

}  // namespace

std::size_t write_trend_report(const std::filesystem::path& folder, const std::filesystem::path& out) {
  constexpr std::size_t kMostDates = 20;
  const Nights nights = nights_in(folder);
  if (nights.empty()) return 0;
  const auto whole =
      std::find_if(nights.rbegin(), nights.rend(), [](const auto& night) { return night.second.complete; });
  const Results& last = (whole != nights.rend() ? *whole : nights.back()).second;
  std::vector<std::string> models;
  for (const auto& [name, result] : last.results) {
    if (std::ranges::count(models, result.family) == 0) models.push_back(result.family);
  }

  const std::string metric = "test " + measure_label(last.objective);
  Chart scores{Chart::kLines, "Each model's winner", "run", metric};
  Chart speeds{Chart::kLines, "Training speed", "run", "speed, as a multiple of the model's first"};
  Sheet table{"Runs", {"run", "complete", "data", "hardware", "model", metric, "relative speed"}};
  for (const std::string& model : models) {
    scores.series.push_back({model});
    speeds.series.push_back({model});
  }
  std::vector<double> first_seconds(models.size(), kUndefined);
  for (const auto& [name, night] : nights) {
    const std::size_t place = scores.categories.size();
    scores.categories.push_back((nights.size() - 1 - place) % (nights.size() / kMostDates + 1) == 0 ? name : "");
    for (std::size_t i = 0; i < models.size(); ++i) {
      const auto [score, seconds] = standing(night, models[i], last.objective);
      const bool alike = night.complete && night.data == last.data && night.name == last.name;
      const bool timed_alike = alike && night.hardware == last.hardware;
      if (timed_alike && std::isnan(first_seconds[i])) first_seconds[i] = seconds;
      const double speed = timed_alike ? first_seconds[i] / seconds : kUndefined;
      if (alike) scores.series[i].points.push_back({static_cast<double>(place), score});
      speeds.series[i].points.push_back({static_cast<double>(place), speed});
      table.rows.push_back(
          {name, night.complete ? "yes" : "no", night.data_name, night.hardware, models[i], {score, 4}, {speed, 2}});
    }
  }
  speeds.categories = scores.categories;

  Page page("Trend of " + last.name,
            fmt::format("Data: {}; {}", std::filesystem::path(last.data_name).filename().string(), last.hardware));
  page.say(
      "The figures show complete runs of the last complete run's sweep on its data, and speeds only from its "
      "hardware.");
  page.add("trend-scores", scores);
  page.add("trend-speeds", speeds);
  page.add("trend", table);
  page.write(out);
  return nights.size();
}

}  // namespace faultsweep
