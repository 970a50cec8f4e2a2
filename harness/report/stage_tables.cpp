#include "harness/report/labels.h"
#include "harness/report/stage_report.h"

namespace faultsweep {
namespace {

constexpr std::size_t kMostRows = 300;

/// The parameters that differ among the configurations of one model, so those that the stage tuned for it.
std::vector<std::string> tuned_for(const StageOutcome& stage, const Params& params) {
  std::vector<Configuration> kin;
  for (const ConfigurationOutcome& result : stage.configurations) {
    if (result.params().at("model") == params.at("model")) kin.push_back({{}, result.params()});
  }
  std::vector<std::string> names = varied_params(kin);
  std::erase_if(
      names, [&](const std::string& name) { return name == "model" || std::ranges::count(stage.best_by, name) > 0; });
  return names;
}

Sheet table_of(const StageView& view, std::string caption, const std::vector<std::size_t>& indices, bool winners_only) {
  constexpr std::size_t kMostColumns = 4;
  const StageOutcome& stage = view.stage;
  const bool folded = differing(stage).size() > kMostColumns && stage.comparison();
  const std::vector<std::string> names = folded ? stage.best_by : differing(stage);
  Sheet sheet{std::move(caption), names};
  std::vector<std::function<SheetCell(std::size_t)>> columns;
  const auto column = [&](const std::string& name, const std::function<SheetCell(std::size_t)>& cell) {
    const auto filled = [&](std::size_t index) { return !cell(index).shown().empty(); };
    if (std::ranges::none_of(indices, filled)) return;
    sheet.header.push_back(name);
    columns.push_back(cell);
  };
  std::map<Value, std::vector<std::string>> tuned;
  column("settings", [&](std::size_t index) -> SheetCell {
    const Params& params = stage.configurations[index].params();
    if (folded && !tuned.contains(params.at("model"))) tuned[params.at("model")] = tuned_for(stage, params);
    return folded ? describe(params, tuned.at(params.at("model"))) : "";
  });
  column("validation " + measure_label(view.objective.name), [&](std::size_t index) {
    const Statistic score = stage.configurations[index].metric(kValidation, view.objective.name);
    return SheetCell(score.mean, 4, score.sd);
  });
  for (const std::string& measure : view.study.show) {
    const bool is_time = measure == kTestTime;
    column((is_time || measure.starts_with("train.") ? "" : "test ") + measure_label(measure),
           [&, is_time](std::size_t index) {
      const Statistic score = view.measured(index, measure);
      return is_time ? SheetCell(score.mean, -1) : SheetCell(score.mean, 4, score.sd);
    });
    column("published " + measure_label(measure) + " (other data)",
           [&, is_time](std::size_t index) { return SheetCell(view.published(index, measure), is_time ? -1 : 4); });
  }
  column("one row (µs)", [&](std::size_t index) {
    return SheetCell(stage.configurations[index].quiet(view.objective).single_row_latency_us, -1);
  });
  column("result", [&](std::size_t index) {
    const ConfigurationOutcome& result = stage.configurations[index];
    return !result.ok() ? result.status() : stage.is_winner(index) && !winners_only ? "winner" : "";
  });

  for (const std::size_t index : indices) {
    const Params& params = stage.configurations[index].params();
    auto& row = sheet.rows.emplace_back();
    for (const std::string& name : names) row.emplace_back(params.contains(name) ? text_of(params.at(name)) : "");
    for (const auto& cell : columns) row.push_back(cell(index));
  }
  return sheet;
}

}  // namespace

Statistic StageView::measured(std::size_t index, const std::string& measure) const {
  const ConfigurationOutcome& result = stage.configurations[index];
  if (measure == kTestTime) return {1e3 * result.quiet(objective).test_seconds};
  if (!result.whole() || result.failed()) return {};
  return measure.starts_with("train.") ? result.metric(kTrain, measure.substr(6)) : result.metric(kTest, measure);
}

double StageView::published(std::size_t index, const std::string& measure) const {
  if (stage.comparison() && !stage.is_winner(index)) return kUndefined;
  for (const Published& entry : study.published) {
    if (entry.measures.contains(measure) && matches(stage.configurations[index].params(), entry.params))
      return entry.measures.at(measure) * (measure == kTestTime ? 1e3 : 1);
  }
  return kUndefined;
}

std::vector<std::size_t> StageView::leading(std::size_t most) const {
  std::vector<std::size_t> indices = ranking(stage, stage.comparison() ? stage.winners : stage.all(), objective, most);
  std::ranges::sort(indices);
  return indices;
}

void add_stage_tables(const StageView& view, Page& page) {
  const StageOutcome& stage = view.stage;
  const bool apart = stage.comparison() && stage.winners.size() < stage.configurations.size();
  if (apart)
    page.add(stage.name,
             table_of(view, view.title() + " (each at its best on validation)", view.leading(kMostRows), true));
  const bool all = stage.configurations.size() <= kMostRows;
  const std::string caption = view.title() + (!all    ? fmt::format(" (the best {}; summary.csv has all)", kMostRows)
                                              : apart ? " (every configuration)"
                                                      : "");
  page.add(stage.name + (apart ? "-all" : ""),
           table_of(view, caption, all ? stage.all() : ranking(stage, stage.all(), view.objective, kMostRows),
                    stage.comparison() && !apart));
}

}  // namespace faultsweep
