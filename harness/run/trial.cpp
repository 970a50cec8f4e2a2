#include "harness/run/trial.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "baselines/registry.h"
#include "harness/build_info.h"
#include "harness/sweep/field.h"
#include "kernels/scalar.h"
#include "kernels/stopwatch.h"

namespace faultsweep {
namespace {

Json details_of(const FitReport& report) {
  const auto plain = [](double value) {
    return value == std::floor(value) && std::abs(value) < 1e15 ? Json(static_cast<Index>(value)) : Json(value);
  };
  Json details = Json::object();
  for (const auto& [name, value] : report.facts) details[name] = plain(value);
  for (const auto& [name, values] : report.series)
    std::ranges::transform(values, std::back_inserter(details[name]), plain);
  return details;
}

std::unique_ptr<Classifier> make(const Trial& trial, Device& device) {
  return model_named(trial.params.text("model")).make(device, trial.params, trial.seed);
}

}  // namespace

Json new_record(const Trial& trial, const Dataset& dataset, const DeviceChoice& device) {
  Json record = {{"format", kRecordFormat}, {"status", "ok"}, {"key", trial.key}};
  record["params"] = json_of(trial.params);
  record["seed"] = trial.seed;
  record["provenance"] = {{"commit", kCommit},         {"code", kCodeHash},    {"device", device.hardware.name},
                          {"threads", device.threads}, {"data", dataset.name}, {"data_hash", dataset.hash}};
  return record;
}

void mark_failed(Json& record, const std::string& error) {
  record["status"] = "failed";
  record["error"] = error;
}

Fitted fit_and_score(const Trial& trial, const Dataset& dataset, Device& device, const Budget& budget, Json& record) {
  const std::vector<const Fold*> folds = dataset.folds();
  Fitted fitted;
  FitReport report;
  std::array<Scores, kParts> scores;
  double test_seconds = 0;
  // The first fold last, so that its model and its report are the ones left.
  for (Index fold = std::ssize(folds) - 1; fold >= 0; --fold) {
    const auto proceed = [&](double done) {
      return budget.proceed(1 - (static_cast<double>(fold) + 1 - done) / static_cast<double>(folds.size()));
    };
    fitted.classifier.reset();
    fitted.classifier = make(trial, device);
    const Stopwatch fitting;
    report = fitted.classifier->fit(folds[fold]->training, {budget.share, proceed});
    device.synchronise();
    fitted.fit_seconds += fitting.seconds();
    for (const Part part : {kTrain, kValidation, kTest}) {
      const Stopwatch scoring;
      Scores found = fitted.classifier->scores(folds[fold]->part(part).rows());
      if (part == kTest) test_seconds += scoring.seconds();
      found.values.insert(found.values.end(), scores[part].values.begin(), scores[part].values.end());
      scores[part] = std::move(found);
    }
  }

  Json metrics;
  for (const Part part : {kTrain, kValidation, kTest}) {
    const Metrics measured = measure(scores[part], dataset.labels(part), dataset.training.normal);
    if (part == kValidation) fitted.merit = {measured.*dataset.training.objective, measured.loss};
    metrics[kPartNames[part]] = json_of(measured);
  }
  std::vector<int> predictions(scores[kTest].rows());
  for (Index row = 0; row < std::ssize(predictions); ++row) predictions[row] = scores[kTest].label(row);
  // Growing an ordered object copies its members.
  record.get_ref<Json::object_t&>().reserve(16);
  record["classes"] = dataset.training.class_names;
  record["metrics"] = std::move(metrics);
  record["test_predictions"] = packed_labels(predictions, dataset.training.classes());
  record["timing"] = {{"fit_seconds", fitted.fit_seconds},
                      {"train_samples_per_s", report.train_samples_per_s},
                      {"evaluations_per_s", report.evaluations_per_s},
                      {"test_seconds", test_seconds}};
  record["details"] = details_of(report);
  record["notes"] = report.notes;
  return fitted;
}

Json measure_serving(const Trial& trial, const State& state, const Dataset& dataset, Device& device) {
  constexpr Index kMostRows = 500;
  const auto [classifier, load_seconds] = timed_load(trial.params, state, device);
  const Rows rows = dataset.test.rows();
  std::vector<double> seconds(std::min(rows.size(), kMostRows));
  for (Index sample = 0; sample < std::ssize(seconds); ++sample) {
    const Stopwatch answering;
    [[maybe_unused]] const volatile int label =
        classifier->scores(rows.slice(sample * rows.size() / std::ssize(seconds), 1)).label(0);
    seconds[sample] = answering.seconds();
  }
  std::ranges::sort(seconds);
  // A short time is the best of a few.
  double test_seconds = kInfinity<double>;
  const Stopwatch trying;
  for (int run = 0; run < 5 && trying.seconds() < 0.02; ++run) {
    const Stopwatch scoring;
    classifier->scores(rows);
    test_seconds = std::min(test_seconds, scoring.seconds());
  }
  return {{"single_row_latency_us", 1e6 * seconds[seconds.size() / 2]},
          {"load_seconds", load_seconds},
          {"quiet_test_seconds", test_seconds}};
}

Json json_of(const Metrics& metrics) {
  Json object;
  for (const auto& [name, field] : kObjectives) object[name] = metrics.*field;
  object["loss"] = metrics.loss;
  object["confusion"] = metrics.confusion;
  return object;
}

Loaded timed_load(const Params& params, const State& state, Device& device) {
  const Stopwatch loading;
  auto classifier = make({"", params}, device);
  classifier->load(state);
  device.synchronise();
  return {std::move(classifier), loading.seconds()};
}

constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyz";

std::string packed_labels(std::span<const int> labels, int classes) {
  std::string text;
  for (const int label : labels) {
    if (classes > 36) text += kDigits[label / 36];
    text += kDigits[label % 36];
  }
  return text;
}

std::vector<int> unpacked_labels(std::string_view text, int classes) {
  std::vector<int> labels;
  for (const std::size_t width = classes > 36 ? 2 : 1; text.size() >= width; text.remove_prefix(width)) {
    int& label = labels.emplace_back(-1);
    std::from_chars(text.begin(), text.begin() + width, label, 36);
    if (label < 0 || label >= classes) return {};
  }
  return labels;
}

}  // namespace faultsweep
