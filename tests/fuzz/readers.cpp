#include "tests/fuzz/readers.h"

#include <nlohmann/json.hpp>
#include <set>

#include "harness/compare/differences.h"
#include "harness/data/description.h"
#include "harness/files.h"
#include "harness/model/model_input.h"
#include "harness/run/plan.h"
#include "harness/run/summary.h"
#include "tests/models/toy_data.h"

namespace faultsweep {
namespace {

using Samples = std::vector<std::string>;

Dataset toy_dataset(bool text) { return {{toy_data(text), toy_rows(text, 8, 2)}, "toy", "hash"}; }

/// The first byte chooses the `data` block.
void read_table(std::string_view bytes, const std::filesystem::path& scratch) {
  if (bytes.empty()) return;
  const auto chosen = [&](int bit) { return (bytes[0] >> bit & 1) != 0; };
  DataSpec spec;
  spec.path = scratch / "table.csv";
  if (chosen(0)) spec.group = "g";
  (chosen(1) ? spec.order : spec.id) = chosen(2) ? "t" : "";
  if (chosen(3) && spec.order.empty()) spec.folds = 3;
  if (chosen(4)) spec.reading.encoding = chosen(5) ? "UTF-16" : "GB18030";
  if (chosen(6)) spec.ignore = {"g", "t"};
  write_file(spec.path, bytes.substr(1));
  if (!chosen(7)) return static_cast<void>(data_sentences(describe(load_dataset(spec))));
  SavedModel model;
  model.text_column = "text";
  if (chosen(0)) model.features = {"x", "y"};
  ModelInput(model, spec.path, spec.reading).all("label", model.classes);
}

Samples tables() {
  std::string numbers = "Title\r\ng;t;x;y;label\r\n";
  std::string statements = "g,t,text,label,split\n";
  for (int row = 0; row < 12; ++row) {
    numbers += fmt::format("{};{}.02.2024 10:{:02}:00,5 PM;{},5;1.200;{}\r\n", row % 5, 13 + row, row, row, row % 2);
    statements += fmt::format("{},2024-01-{:02}T00:00+01:00,\"轴承 \"\"hot\"\"\n{}\",{},{}\n", row % 5, row + 1, row,
                              row % 2, kPartNames[row % 3]);
  }
  Samples all;
  for (const int choice : {0x40, 0x41, 0x46, 0x47, 0x44, 0x49, 0x80, 0x81}) {
    for (const std::string& table : {numbers, statements}) all.push_back(static_cast<char>(choice) + table);
  }
  return all;
}

void read_sweep_file(std::string_view bytes, const std::filesystem::path& scratch) {
  constexpr double kMostPreviewed = 300;  // A million would be valid, and only slow.
  const Sweep sweep = parse_sweep(bytes, scratch / "sweep.json", {});
  double points = 1;
  for (const SweepStage& stage : sweep.stages) {
    double in_stage = static_cast<double>(stage.search.budget);
    for (const Grid& grid : stage.grids) {
      double product = 1;
      for (const Axis& axis : grid) product *= static_cast<double>(std::max<std::size_t>(1, axis.values.size()));
      in_stage += product;
    }
    points *= in_stage;
  }
  if (points <= kMostPreviewed) preview(sweep, toy_data(bytes.size() % 2 == 0));
}

Samples sweeps() {
  Samples all = {R"({"data": {"path": "a.csv", "group": "g", "folds": 3}, "params": {"model": "elm"}, "stages": [
      {"grid": {"ridge_c": {"from": 1, "to": 1e4, "log": true}, "hidden_nodes": {"from": 1, "to": 9}}, "search": "tpe", "budget": 3},
      {"grid": {"model": ["svm", "abc_oselm"]}, "halving": {"factor": 2}, "best_by": "model", "assume": {"model": "svm"}}]})"};
  for (const auto& [name, text] : shipped_sweeps()) all.push_back(text);
  return all;
}

/// A trial's record, or a plan, a summary or a `bench` file.
void read_record(std::string_view bytes, const std::filesystem::path& scratch) {
  const Store store(scratch / "results", "toy");
  store.claim();
  if (bytes.find("\"provenance\"") != std::string_view::npos) {
    write_file(store.folder() / "trials/key.json", bytes);
    std::map<std::string, TrialOutcome> known;
    if (store.find("key", known) != nullptr) unpacked_labels(json_text(store.record("key")), 40);
    return;
  }
  write_file(store.folder() / "summary.json", bytes);
  const Results results = read_results(store.folder());
  differences(results, results, {});
  if (!results.is_bench) write_summary(read_outcome(store), store.folder());
}

Samples records() {
  const Dataset dataset = toy_dataset(false);
  const Trial trial{"key", toy_params(model_named("elm"))};
  Json record = new_record(trial, dataset, {});
  fit_and_score(trial, dataset, *open_cpu(), {}, record);
  const TrialOutcome result(record);
  SweepOutcome outcome{"toy", "", kObjectives[0], {0}, std::make_shared<Json>(describe(dataset)), "", {{"one"}}, "one"};
  outcome.stages[0].configurations = {{{{}, trial.params}, {"key"}, {&result}}};
  outcome.stages[0].judge(outcome.objective);
  return {json_text(record), summary_json(outcome), R"({"context": {"hardware": "h", "threads": "1"}, "benchmarks": [
      {"name": "op/a/manual_time", "real_time": 2, "time_unit": "us"}]})"};
}

/// A checksum would stop nearly every change at the door, so one is made for the bytes as well.
void read_model_file(std::string_view bytes, const std::filesystem::path& /*scratch*/) {
  const SavedModel saved = parse_model(
      bytes.starts_with('{') ? fmt::format("faultsweep-model 1 {} {}\n{}", bytes.size(), hash_of(bytes), bytes)
                             : bytes);
  const auto cpu = open_cpu();
  const auto classifier = saved.open(*cpu);
  const LabelledRows rows = toy_rows(saved.is_text(), 3, 0);
  if (saved.is_text() || saved.features.size() == 3) classifier->scores(rows.rows());
}

Samples models() {
  Samples all;
  const auto cpu = open_cpu();
  for (const ModelSpec& model : registered_models()) {
    for (const bool text : {false, true}) {
      if (!model.takes(text)) continue;
      const Dataset dataset = toy_dataset(text);
      const Params brief = {{"epochs", Index{1}}, {"trees", Index{2}}};
      const std::string bytes = model_bytes(SavedModel::of(toy_params(model, brief, text), 0, dataset,
                                                           fitted_state(*cpu, model.name, dataset.training, brief)));
      all.push_back(model.name == "elm" ? bytes : bytes.substr(bytes.find('\n') + 1));
    }
  }
  return all;
}

}  // namespace

const std::map<std::string, FuzzedReader>& fuzzed_readers() {
  static const std::map<std::string, FuzzedReader> readers = {{"table", {read_table, tables}},
                                                              {"sweep", {read_sweep_file, sweeps}},
                                                              {"record", {read_record, records}},
                                                              {"model", {read_model_file, models}}};
  return readers;
}

}  // namespace faultsweep
