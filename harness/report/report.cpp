#include "harness/report/report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/data/description.h"
#include "harness/report/claims.h"
#include "harness/report/labels.h"
#include "harness/report/stage_report.h"
#include "harness/run/summary.h"
#include "harness/whole_numbers.h"

namespace faultsweep {
namespace {

void add_claims(const StageView& view, const SweepOutcome& outcome, const Store& store, Sheet& claims) {
  for (const Claim& claim : view.study.claims) {
    const Verdict verdict = judge(claim, view.stage, outcome, store);
    const auto shown = [](double end) { return std::abs(end) < 1e-9 ? 0 : end; };
    const std::string interval =
        std::isfinite(verdict.low) ? fmt::format("[{:+.3f}, {:+.3f}]", shown(verdict.low), shown(verdict.high)) : "";
    claims.rows.push_back({view.stage.name,
                           claim.text,
                           verdict.word + std::string(outcome.seeds.size() == 1 ? ", for one seed alone" : ""),
                           measure_label(claim.metric.name),
                           verdict.claimant,
                           verdict.against,
                           {verdict.difference, 3},
                           interval});
  }
}

void name_unmatched_numbers(const StageView& view, Page& page) {
  for (const Published& entry : view.study.published) {
    const auto match = [&](const ConfigurationOutcome& result) { return matches(result.params(), entry.params); };
    if (std::ranges::any_of(view.stage.configurations, match)) continue;
    std::vector<std::string> names;
    for (const auto& [name, value] : entry.params) names.push_back(name);
    page.say(fmt::format("The published numbers for {} are not shown, because no configuration has those values.",
                         describe(entry.params, names)));
  }
}

void add_failures(const StageOutcome& stage, Page& page) {
  constexpr std::size_t kMostShown = 100;
  Sheet failures{"Failed trials", {"configuration", "trial", "error"}};
  for (const ConfigurationOutcome& result : stage.configurations) {
    for (std::size_t seed = 0; seed < result.trials.size() && failures.rows.size() < kMostShown; ++seed) {
      if (result.trials[seed] != nullptr && result.trials[seed]->error)
        failures.rows.push_back(
            {describe(result.params(), stage.varied), result.keys[seed], *result.trials[seed]->error});
    }
  }
  page.add(stage.name + "-failures", failures);
}

void add_score_against_time(const SweepOutcome& outcome, Page& page) {
  Chart chart{.kind = Chart::kScatter,
              .title = "Score against time",
              .x_label = "one raw row to its label, with nothing else running (µs)",
              .y_label = "test " + measure_label(outcome.objective.name) + " (mean over seeds)",
              .log_x = true};
  const auto [best_stage, best] = outcome.best();
  Series winner{"the sweep's winner", {}, Series::kWinner};
  for (const StageOutcome& stage : outcome.stages) {
    for (const std::size_t index : stage.all()) {
      const ConfigurationOutcome& result = stage.configurations[index];
      const double latency = result.quiet(outcome.objective).single_row_latency_us;
      if (!std::isfinite(latency)) continue;
      auto series = std::ranges::find(chart.series, result.params().text("model"), &Series::label);
      if (series == chart.series.end()) series = chart.series.insert(series, {result.params().text("model")});
      series->points.push_back({latency, result.metric(kTest, outcome.objective.name).mean});
      if (&stage == best_stage && index == best) winner.points.push_back(series->points.back());
    }
  }
  chart.series.push_back(winner);
  page.add("score-against-time", chart);
  page.say(
      "Only winners, and the best others that were at hand or quick to fit, are timed alone. A stage with \"timed\": "
      "true times all.");
}

void add_learning_curves(const Json& details, const NamedMetric& objective, Page& page) {
  const auto curve = [&](const char* label, const char* key) {
    Series series{label};
    for (const Json& value : details.value(key, Json::array())) {
      const double x = details.contains("cycle") ? details.at("cycle").at(series.points.size()).get<double>()
                                                 : static_cast<double>(series.points.size() + 1);
      series.points.push_back({x, number_or_undefined(value)});
    }
    return series;
  };
  const char* title = "The winner's learning curve, on its best seed";
  page.add("winner-loss",
           Chart{Chart::kLines,
                 title,
                 "epoch",
                 "loss",
                 {curve("training", "train_loss"), curve("validation, class-balanced", "validation_loss")}});
  Chart scores{Chart::kLines,
               title,
               "epoch",
               "validation " + measure_label(objective.name),
               {curve("validation", "validation_objective")}};
  if (const std::size_t kept = whole_numbers(details.value("best_epoch", Json(0)));
      kept > 0 && kept <= scores.series[0].points.size())
    scores.series.push_back({"the epoch kept", {scores.series[0].points[kept - 1]}, Series::kWinner});
  page.add("winner-learning", scores);
  page.add("winner-learning",
           Chart{Chart::kLines, title, "cycle of the colony", "least cost so far", {curve("", "cycle_cost")}});
}

void add_winner(const SweepOutcome& outcome, const Store& store, Page& page) {
  constexpr std::size_t kMostClassesDrawn = 60;
  const auto [stage, index] = outcome.best();
  if (stage == nullptr) return;
  const ConfigurationOutcome& winner = stage->configurations[index];
  const std::size_t seed = winner.best_trial(outcome.objective);
  const Json record = store.record(winner.keys[seed]);
  const std::vector<std::string> classes = record.at("classes");
  const Confusion confusion = record.at("metrics").at("test").at("confusion");
  expect(confusion.size() == classes.size() &&
         std::ranges::all_of(confusion, [&](const auto& row) { return row.size() == classes.size(); }));

  page.section("The winner: " + values_text(winner.params(), stage->varied));
  page.say(
      fmt::format("The best of stage {} on validation. What follows is of its best seed on validation, {}{}.",
                  stage->name, outcome.seeds[seed],
                  outcome.data->value("folds", 1) > 1
                      ? ". The scores are over all the folds; the learning curve and best.model are the first fold's"
                      : ", which is the one saved as best.model"));
  const Sheet scores = class_scores(confusion, classes);
  page.add("winner-classes", scores);
  if (classes.size() <= kMostClassesDrawn) {
    Chart bars{Chart::kBars,
               "The winner's scores by class, on its best seed",
               "",
               "test score",
               {{"precision"}, {"recall"}, {"F1"}}};
    for (const auto& row : scores.rows) {
      for (std::size_t i = 0; i < 3; ++i)
        bars.series[i].points.push_back({static_cast<double>(bars.categories.size()), *row[2 + i].number});
      bars.categories.push_back(row[0].text);
    }
    page.add("winner-classes", bars);
    Chart matrix{Chart::kMatrix, "The winner's confusion matrix, on its best seed", "predicted class", "true class", {},
                 classes};
    for (const std::vector<Index>& counts : confusion) {
      Series& row = matrix.series.emplace_back();
      for (std::size_t label = 0; label < counts.size(); ++label) {
        if (counts[label] > 0) row.points.push_back({static_cast<double>(label), static_cast<double>(counts[label])});
      }
    }
    page.add("winner-confusion", matrix);
  } else {
    page.say(fmt::format("Over {} classes are too many to draw. The confusion matrix is in trials/{}.json.",
                         kMostClassesDrawn, winner.keys[seed]));
  }
  add_learning_curves(record.at("details"), outcome.objective, page);
}

}  // namespace

Sheet class_scores(const Confusion& confusion, const std::vector<std::string>& classes) {
  Sheet sheet{"Scores by class", {"class", "rows", "precision", "recall", "F1"}};
  for (const ClassScores& scores : scores_by_class(confusion))
    sheet.rows.push_back({classes[scores.label],
                          {static_cast<double>(scores.rows), 0},
                          {scores.precision, 4},
                          {scores.recall, 4},
                          {scores.f1, 4}});
  return sheet;
}

void write_report(const SweepOutcome& outcome, const Store& store) {
  const Json& data = *outcome.data;
  const bool synthetic = data.at("synthetic");
  const std::string table = std::filesystem::path(data.at("name").get<std::string>()).filename();
  Page page(outcome.name,
            fmt::format("Data: {}; {} test rows, {} seed{}{}", table, data.at("rows").at("test").get<Index>(),
                        outcome.seeds.size(), outcome.seeds.size() == 1 ? "" : "s",
                        std::string(outcome.complete() ? "" : "; incomplete") +
                            (outcome.assumptions.empty() ? "" : "; earlier winners assumed")));
  if (!outcome.description.empty()) page.say(outcome.description);
  if (synthetic) page.warn("The data are synthetic. Scores on them say nothing about real equipment.");
  if (!outcome.complete())
    page.warn("This sweep is incomplete: trials are missing or failed. Running it again does what is left.");
  for (const std::string& assumption : outcome.assumptions) page.warn(assumption + ".");
  page.say(fmt::format("Winners have the best mean {} on the validation rows. Test rows choose nothing. Run on: {}.",
                       measure_label(outcome.objective.name), fmt::join(hardware_of(outcome), "; ")));

  std::vector<StageView> views;
  Sheet claims{"Claims",
               {"stage", "claim", "verdict", "test metric", "claimant", "hardest rival", "difference", "95% interval"}};
  for (const StageOutcome& stage : outcome.stages) {
    const Json study = Json::parse(stage.study);
    views.push_back({stage,
                     parse_study({study, stage.name}, outcome.objective,
                                 [](const Field& values) { return stored_params(values.json()); }),
                     outcome.objective});
    add_claims(views.back(), outcome, store, claims);
  }
  if (!claims.rows.empty()) {
    page.section("Claims");
    page.say(
        "Each is tested by a paired bootstrap over test rows and seeds. It is supported if its interval against every "
        "rival lies above zero, "
        "and contradicted if one lies below zero. The upper end is widened for the number of rivals. A verdict is "
        "about these data alone.");
    page.add("claims", claims);
  }
  for (const StageView& view : views) {
    page.section(view.title());
    add_stage_figures(view, page);
    add_stage_tables(view, page);
    name_unmatched_numbers(view, page);
    add_failures(view.stage, page);
  }
  add_winner(outcome, store, page);
  add_score_against_time(outcome, page);

  page.section("The data");
  for (const std::string& sentence : data_sentences(data)) page.say(sentence);
  const auto counts = class_table(data);
  Sheet sizes{"Rows of each class", counts[0]};
  for (const auto& row : std::span(counts).subspan(1))
    sizes.rows.push_back({row[0], {std::stod(row[1]), 0}, {std::stod(row[2]), 0}, {std::stod(row[3]), 0}});
  page.add("data", sizes);
  page.write(store.folder());
}

}  // namespace faultsweep
