#include "harness/report/labels.h"
#include "harness/report/stage_report.h"

namespace faultsweep {
namespace {

constexpr std::size_t kMostSeries = 7;
constexpr std::size_t kMostBars = 24;
constexpr const char* kPublished = "published (other data)";

double number_in(const Params& params, const std::string& name) {
  const auto found = params.find(name);
  if (found != params.end() && std::holds_alternative<Index>(found->second))
    return static_cast<double>(params.whole(name));
  return found != params.end() && std::holds_alternative<double>(found->second) ? params.real(name) : kUndefined;
}

std::set<double> values_on(const StageOutcome& stage, const std::string& axis) {
  std::set<double> values;
  for (const ConfigurationOutcome& result : stage.configurations) {
    if (const double value = number_in(result.params(), axis); result.ok() && std::isfinite(value))
      values.insert(value);
  }
  return values;
}

std::string axis_label(const StageView& view, const std::vector<std::string>& measures) {
  const bool test = std::ranges::none_of(
      measures, [](const std::string& name) { return name.starts_with("train.") || name == kTestTime; });
  return (test ? "test " : "") + (measures.size() == 1 ? measure_label(measures[0]) : "score") +
         (measures[0] == kTestTime || view.stage.configurations[0].keys.size() == 1 ? "" : " (mean ± sd over seeds)");
}

/// Scores share a chart, and a time has its own.
std::vector<std::vector<std::string>> by_unit(std::vector<std::string> measures) {
  if (measures.size() == 1 || std::erase(measures, kTestTime) == 0) return {measures};
  return {measures, {kTestTime}};
}

/// For each combination of these parameters, the best configuration at each value of the axis. It gives up once
/// there are more than `most`. One that does not take the axis is a level from end to end.
using Curves = std::vector<std::pair<std::string, std::map<double, std::size_t>>>;
Curves curves_of(const StageView& view, const std::string& axis, const std::vector<std::string>& names,
                 std::size_t most) {
  const std::set<double> values = values_on(view.stage, axis);
  Curves curves;
  const auto merit = [&](std::size_t index) { return view.stage.configurations[index].merit(view.objective); };
  for (const std::size_t index : view.stage.all()) {
    const ConfigurationOutcome& result = view.stage.configurations[index];
    if (!result.ok()) continue;
    const double own = number_in(result.params(), axis);
    const std::string label =
        values_text(result.params(), names) + (std::isfinite(own) ? "" : ", which has no " + axis);
    auto curve = std::ranges::find(curves, label, &Curves::value_type::first);
    if (curve == curves.end()) curve = curves.insert(curve, {label, {}});
    if (curves.size() > most) break;
    for (const double x : std::isfinite(own) ? std::vector{own} : std::vector{*values.begin(), *values.rbegin()}) {
      std::size_t& best = curve->second.try_emplace(x, index).first->second;
      if (merit(index).beats(merit(best))) best = index;
    }
  }
  return curves;
}

void add_lines(const StageView& view, const std::string& axis, bool logarithmic, Page& page) {
  std::vector<std::string> others = differing(view.stage);
  std::erase(others, axis);
  Curves curves = curves_of(view, axis, others, kMostSeries);
  const bool crowded = curves.size() > kMostSeries;
  if (crowded) curves = curves_of(view, axis, {"model"}, SIZE_MAX);
  const bool single = curves.size() == 1;
  std::vector<std::vector<std::string>> charts = by_unit(view.study.show);
  if (!single) {
    charts.clear();
    for (const std::string& measure : view.study.show) charts.push_back({measure});
  }
  for (const std::vector<std::string>& measures : charts) {
    Chart chart{.kind = Chart::kLines,
                .title = view.title(),
                .x_label = axis + (crowded ? " (other parameters at their best on validation)" : ""),
                .y_label = axis_label(view, measures),
                .log_x = logarithmic};
    std::vector<Series> marks = {{"winner on validation", {}, Series::kWinner}};
    for (const auto& [label, points] : curves) {
      for (const std::string& measure : measures) {
        Series& series = chart.series.emplace_back(Series{single ? measure_label(measure) : label});
        Series theirs{series.label + ", " + kPublished, {}, Series::kPublished, chart.series.size() - 1};
        for (const auto& [x, index] : points) {
          const Statistic score = view.measured(index, measure);
          series.points.push_back({x, score.mean, score.sd});
          theirs.points.push_back({x, view.published(index, measure)});
          if (view.stage.is_winner(index) && measure == measures.back()) marks[0].points.push_back({x, score.mean});
        }
        marks.push_back(theirs);
      }
    }
    chart.series.insert(chart.series.end(), marks.begin(), marks.end());
    page.add(fmt::format("{}-{}{}", view.stage.name, axis, charts.size() > 1 ? "-" + measures[0] : ""), chart);
  }
}

void add_scatter(const StageView& view, const std::string& axis, bool logarithmic, Page& page) {
  constexpr std::size_t kMostPoints = 2000;
  Chart chart{.kind = Chart::kScatter,
              .title = view.title(),
              .x_label = axis,
              .y_label = "test " + measure_label(view.objective.name) + " (mean over seeds)",
              .series = {{"configuration"}, {"winner on validation", {}, Series::kWinner}},
              .log_x = logarithmic};
  for (const std::size_t index : view.stage.all()) {
    const ConfigurationOutcome& result = view.stage.configurations[index];
    if (!result.ok() || (index >= kMostPoints && !view.stage.is_winner(index))) continue;
    chart.series[0].points.push_back(
        {number_in(result.params(), axis), view.measured(index, view.objective.name).mean});
    if (view.stage.is_winner(index)) chart.series[1].points.push_back(chart.series[0].points.back());
  }
  page.add(view.stage.name + "-" + axis, chart);
}

std::vector<std::string> names_of(const StageView& view, const std::vector<std::size_t>& indices) {
  std::vector<std::string> names;
  names.reserve(indices.size());
  for (const std::size_t index : indices)
    names.push_back(short_name(view.stage, index) +
                    (view.stage.is_winner(index) && !view.stage.comparison() ? " (winner)" : ""));
  return names;
}

std::string subset_note(const StageView& view, std::size_t shown) {
  const std::size_t all = view.stage.comparison() ? view.stage.groups.size() : view.stage.configurations.size();
  return shown < all ? fmt::format(" (the best {} of {} on validation)", shown, all) : "";
}

void add_bars(const StageView& view, const std::vector<std::size_t>& indices, Page& page) {
  for (const std::vector<std::string>& measures : by_unit(view.study.show)) {
    const bool is_time = measures[0] == kTestTime;
    Chart chart{.kind = is_time ? Chart::kDots : Chart::kBars,
                .title = view.title() + subset_note(view, indices.size()),
                .x_label = "",
                .y_label = axis_label(view, measures),
                .categories = names_of(view, indices),
                .log_y = is_time};
    std::vector<Series> marks;
    for (const std::string& measure : measures) {
      Series& series = chart.series.emplace_back(Series{measure_label(measure)});
      Series theirs{marks.empty() ? kPublished : "", {}, Series::kPublished, chart.series.size() - 1};
      for (std::size_t place = 0; place < indices.size(); ++place) {
        const Statistic score = view.measured(indices[place], measure);
        series.points.push_back({static_cast<double>(place), score.mean, score.sd});
        if (const double value = view.published(indices[place], measure); std::isfinite(value))
          theirs.points.push_back({static_cast<double>(place), value});
      }
      if (!theirs.points.empty()) marks.push_back(theirs);
    }
    chart.series.insert(chart.series.end(), marks.begin(), marks.end());
    page.add(view.stage.name + (is_time ? "-time" : ""), chart);
  }
}

void add_seeds(const StageView& view, const std::vector<std::size_t>& indices, Page& page) {
  Chart chart{.kind = Chart::kDots,
              .title = "Spread over seeds: " + view.stage.name + subset_note(view, indices.size()),
              .x_label = "",
              .y_label = "test " + measure_label(view.objective.name),
              .series = {{"one seed"}, {"mean", {}, Series::kWinner}},
              .categories = names_of(view, indices)};
  for (std::size_t place = 0; place < indices.size(); ++place) {
    const std::vector<double> values = view.stage.configurations[indices[place]].values(kTest, view.objective.name);
    if (values.size() < 2) return;
    for (const double value : values) chart.series[0].points.push_back({static_cast<double>(place), value});
    chart.series[1].points.push_back({static_cast<double>(place), statistic_of(values).mean});
  }
  page.add(view.stage.name + "-seeds", chart);
}

}  // namespace

void add_stage_figures(const StageView& view, Page& page) {
  const StageOutcome& stage = view.stage;
  bool has_lines = false;
  for (const std::string& axis : stage.varied) {
    const std::set<double> values = values_on(stage, axis);
    const auto lacking = std::ranges::count_if(stage.configurations, [&](const ConfigurationOutcome& result) {
      return result.ok() && std::isnan(number_in(result.params(), axis));
    });
    // A comparison's bars already show the models that lack the axis.
    const bool shared = stage.drawn || lacking < (stage.comparison() ? 1 : std::ssize(values));
    if (values.size() < (stage.comparison() ? 4 : differing(stage).size() == 1 ? 2 : 3) || !shared) continue;
    const double middle = *std::next(values.begin(), std::ssize(values) / 2);
    const bool logarithmic =
        *values.begin() > 0 && *values.rbegin() >= 30 * *values.begin() && 4 * middle < *values.rbegin();
    (stage.drawn ? add_scatter : add_lines)(view, axis, logarithmic, page);
    has_lines |= !stage.drawn;
  }
  const std::vector<std::size_t> leading = view.leading(has_lines && !stage.comparison() ? 10 : kMostBars);
  if (stage.comparison() ? leading.size() > 1 || !has_lines : !has_lines) add_bars(view, leading, page);
  add_seeds(view, leading, page);
}

}  // namespace faultsweep
