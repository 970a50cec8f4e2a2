// predict, evaluate and update.
#include <nlohmann/json.hpp>

#include "harness/columns.h"
#include "harness/commands/commands.h"
#include "harness/files.h"
#include "harness/model/model_input.h"
#include "harness/report/report.h"

namespace faultsweep {
namespace {

struct OpenModel {
  explicit OpenModel(const ModelOptions& options)
      : saved(read_model(options.model)),
        device(choose_device(options.device).open()),
        classifier(about(options.model, [&] { return saved.open(*device); })),
        label(options.label.empty() ? saved.label_column : options.label) {
    saved.state.clear();
  }

  SavedModel saved;
  std::unique_ptr<Device> device;
  std::unique_ptr<Classifier> classifier;
  std::string label;
};

/// "leak 0.41; pump 0.30": the distinct words that drew the most attention.
std::string heaviest_words(Classifier& classifier, const std::string& statement, int count) {
  std::vector<WeighedWord> words;
  for (const WeighedWord& use : classifier.attention(statement)) {
    const auto earlier = std::ranges::find(words, use.word, &WeighedWord::word);
    (earlier == words.end() ? words.emplace_back(WeighedWord{use.word, 0}) : *earlier).weight += use.weight;
  }
  std::ranges::stable_sort(words, std::greater(), &WeighedWord::weight);
  words.resize(std::min<std::size_t>(words.size(), count));
  std::string text;
  for (const auto& [word, weight] : words) text += fmt::format("{}{} {:.2f}", text.empty() ? "" : "; ", word, weight);
  return text;
}

}  // namespace

ExitStatus predict_command(const ModelOptions& options) {
  const OpenModel model(options);
  if (options.words > 0 && !model.saved.spec().attends)
    throw InputError("--words needs a model with attention, and this is {}", quote(model.saved.spec().name));
  ModelInput input(model.saved, options.table, options.reading);
  std::vector<Index> kept;
  std::string out;
  for (const std::string& name : options.kept_columns) {
    const std::string& header = input.table().header()[kept.emplace_back(input.table().column(name, "--keep"))];
    const bool clashes = std::set<std::string>{"label", "score", "words"}.contains(comparable(header));
    out += csv_cell(clashes ? "input_" + header : header) + ',';
  }
  out += options.words > 0 ? "label,score,words\n" : "label,score\n";
  std::vector<std::string> labels;
  std::ranges::transform(model.saved.classes, std::back_inserter(labels), csv_cell);

  while (input.next()) {
    const Rows rows = input.rows();
    const Scores scores = model.classifier->scores(rows);
    for (Index row = 0; row < rows.size(); ++row) {
      for (const Index column : kept) out += csv_cell(input.table().cell(row, column)) + ',';
      const int label = scores.label(row);
      fmt::format_to(std::back_inserter(out), "{},{:.4f}", labels[label], scores[row][label]);
      if (options.words > 0) out += ',' + csv_cell(heaviest_words(*model.classifier, rows.texts[row], options.words));
      out += '\n';
    }
    fmt::print("{}", std::exchange(out, {}));
    std::fflush(stdout);
  }
  fmt::print("{}", out);
  input.print_notes();
  return kDone;
}

ExitStatus evaluate_command(const ModelOptions& options) {
  const OpenModel model(options);
  ModelInput input(model.saved, options.table, options.reading);
  std::vector<std::string> classes = model.saved.classes;
  Confusion confusion;
  Index rows = 0;
  while (input.next()) {
    const std::vector<int> truth = input.labels(model.label, classes);
    confusion.resize(classes.size());
    for (std::vector<Index>& counts : confusion) counts.resize(classes.size());
    const Scores scores = model.classifier->scores(input.rows());
    for (Index row = 0; row < std::ssize(truth); ++row, ++rows) ++confusion[truth[row]][scores.label(row)];
  }
  if (rows == 0) throw InputError("{} has no rows under its header", input.table().file_name());
  input.print_notes();
  const auto unknown = std::span(classes).subspan(model.saved.classes.size());
  if (!unknown.empty())
    fmt::print(stderr, "note: the model has never seen {}, so those rows count as wrong\n", listing(unknown));

  const Metrics metrics = metrics_of(confusion, model.saved.normal);
  if (options.json) {
    Json result = {{"rows", rows}, {"classes", classes}};
    result.update(json_of(metrics));
    result.erase("loss");
    fmt::print("{}\n", json_text(result));
    return kDone;
  }
  std::vector<std::vector<std::string>> lines;
  lines.reserve(kObjectives.size());
  for (const auto& [name, field] : kObjectives) lines.push_back({name, SheetCell(metrics.*field, 4).shown()});
  const Sheet by_class = class_scores(confusion, classes);
  std::vector<std::vector<std::string>> table = {by_class.header};
  for (const auto& row : by_class.rows)
    std::ranges::transform(row, std::back_inserter(table.emplace_back()), &SheetCell::shown);
  fmt::print("{} on {} rows of {}\n{}\n{}", model.saved.spec().name, rows, input.table().file_name(), in_columns(lines),
             in_columns(table));
  return kDone;
}

ExitStatus update_command(const ModelOptions& options) {
  if (std::filesystem::exists(options.out))
    throw InputError("--out: {} already exists; update writes a new file", options.out.string());
  OpenModel model(options);
  SavedModel& saved = model.saved;
  if (!saved.spec().updates)
    throw InputError("{} has no online step, as the ELMs have; add the rows to its table and run the sweep again",
                     quote(saved.spec().name));
  ModelInput input(saved, options.table, options.reading);
  const std::size_t known = saved.classes.size();
  LabelledRows rows = input.all(model.label, saved.classes);
  input.print_notes();
  const TrainingData data{std::move(rows), {}, saved.classes, saved.features, saved.normal};
  for (const std::string& note : model.classifier->update(data).notes) fmt::print(stderr, "note: {}\n", note);
  saved.state = model.classifier->state();
  saved.history.push_back(input.table().file_name());
  write_file(options.out, model_bytes(saved));
  const auto added = std::span(saved.classes).subspan(known);
  fmt::print("Learned {} more rows{}. The new model is {}\n", data.train.size(),
             added.empty() ? "" : ", and added the classes " + listing(added), options.out.string());
  return kDone;
}

}  // namespace faultsweep
