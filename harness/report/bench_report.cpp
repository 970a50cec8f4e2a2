#include <fmt/format.h>

#include "baselines/registry.h"
#include "harness/compare/results.h"
#include "harness/report/report.h"

namespace faultsweep {
namespace {

double counter(const Measured& result, const std::string& name) {
  return result.counters.contains(name) ? result.counters.at(name) : kUndefined;
}

void add_dots(const Results& bench, const std::string& prefix, const std::string& measure, Chart chart, Page& page) {
  chart.series = {{""}};
  for (const auto& [name, result] : bench.results) {
    if (!name.starts_with(prefix)) continue;
    chart.series[0].points.push_back({static_cast<double>(chart.categories.size()), counter(result, measure)});
    chart.categories.push_back(name.substr(prefix.size()));
  }
  page.add(prefix.substr(0, prefix.size() - 1), chart);
}

void add_predictions(const Results& bench, const std::string& measure, bool text, Chart chart, Page& page) {
  constexpr std::string_view kPrefix = "predict/";
  constexpr std::string_view kBatch = "/batch:";
  for (const auto& [name, result] : bench.results) {
    const std::size_t batch = name.rfind(kBatch);
    if (!name.starts_with(kPrefix) || batch == std::string::npos || batch < kPrefix.size()) continue;
    const std::string model = name.substr(kPrefix.size(), batch - kPrefix.size());
    const auto spec = std::ranges::find(registered_models(), model, &ModelSpec::name);
    if (text != (spec != registered_models().end() ? spec->takes(true) : !model.ends_with("/numeric"))) continue;
    auto series = std::ranges::find(chart.series, model, &Series::label);
    if (series == chart.series.end()) series = chart.series.insert(series, {model});
    series->points.push_back({std::strtod(&name[batch + kBatch.size()], nullptr), counter(result, measure)});
  }
  for (Series& series : chart.series) std::ranges::sort(series.points, {}, &ChartPoint::x);
  chart.title += text ? ", statements" : ", numeric rows";
  page.add(fmt::format("predict-{}-{}", text ? "text" : "numeric", measure), chart);
}

}  // namespace

void write_bench_report(const std::filesystem::path& file, const std::filesystem::path& out) {
  const Results bench = read_results(file);
  if (!bench.is_bench) throw InputError("{} is a sweep's summary; give its folder", file.string());
  Page page("Benchmarks", bench.hardware + "; " + bench.data_name);
  page.say("On " + bench.hardware + ". Data: " + bench.data_name + ".");
  if (!bench.complete) page.warn("Some benchmarks failed, and are left out.");
  page.section("Models");
  const auto logarithmic = [](Chart::Kind kind, const char* title, const char* y_label) {
    return Chart{.kind = kind,
                 .title = title,
                 .x_label = "rows in a batch",
                 .y_label = y_label,
                 .log_x = kind == Chart::kLines,
                 .log_y = true};
  };
  add_dots(bench, "train_step/", "items_per_second", logarithmic(Chart::kDots, "Training steps", "statements a second"),
           page);
  add_dots(bench, "fit/", "items_per_second", logarithmic(Chart::kDots, "Whole fits", "training rows a second"), page);
  for (const bool text : {true, false}) {
    add_predictions(bench, "items_per_second", text,
                    logarithmic(Chart::kLines, "Prediction: throughput", "rows a second"), page);
    add_predictions(bench, "p50_us", text,
                    logarithmic(Chart::kLines, "Prediction: latency", "median time for the batch (µs)"), page);
  }
  page.section("Ops");
  add_dots(bench, "op/", "share_of_limit", {Chart::kBars, "Distance from the device's limit", "", "share of the limit"},
           page);
  page.section("All benchmarks");
  Sheet all{"Benchmarks", {"benchmark", "time (µs)", "items a second", "share of the limit", "p50 (µs)", "p99 (µs)"}};
  for (const auto& [name, result] : bench.results) {
    all.rows.push_back({name,
                        {1e6 * statistic_of(result.seconds).mean, -1},
                        {counter(result, "items_per_second"), -1},
                        {counter(result, "share_of_limit"), 2},
                        {counter(result, "p50_us"), -1},
                        {counter(result, "p99_us"), -1}});
  }
  page.add("benchmarks", all);
  page.write(out);
}

}  // namespace faultsweep
