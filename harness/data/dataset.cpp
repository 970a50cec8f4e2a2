#include "harness/data/dataset.h"

#include <cmath>
#include <set>

#include "harness/data/classes.h"
#include "harness/data/numbers.h"
#include "harness/data/parts.h"
#include "harness/data/synthetic.h"
#include "harness/files.h"
#include "models/input_error.h"
#include "models/text/words.h"

namespace faultsweep {
namespace {

Lines lines_of(const DataSpec& spec) {
  if (spec.synthetic.empty()) return {spec.path, spec.reading};
  const SyntheticTable& kind = synthetic_table(spec.synthetic);
  return {kind.csv(spec.synthetic_rows > 0 ? spec.synthetic_rows : kind.rows, 0), "synthetic " + spec.synthetic};
}

bool is_blank(const Table& table, Index column) {
  Index row = 0;
  while (row < table.rows() && table.cell(row, column).empty()) ++row;
  return row == table.rows() && table.header()[column].empty();
}

/// `reserved` are the label's and the split's.
std::vector<Index> feature_columns(const Table& table, const DataSpec& spec, const std::set<Index>& reserved,
                                   const std::set<Index>& ignored) {
  std::vector<Index> columns;
  for (const std::string& name : spec.features) {
    const Index column = table.column(name, "data.features");
    if (reserved.contains(column))
      throw InputError("data.features: {} is the label or serves the split, and cannot be a feature too", quote(name));
    if (std::ranges::count(columns, column) > 0) throw InputError("data.features: {} is listed twice", quote(name));
    if (!ignored.contains(column)) columns.push_back(column);
  }
  for (Index column = 0; spec.features.empty() && column < std::ssize(table.header()); ++column) {
    if (reserved.contains(column) || ignored.contains(column) || is_blank(table, column)) continue;
    if (table.header()[column].empty()) {
      // Most often a row number.
      throw InputError("{}: column {} has no name; name it, or leave it out with \"ignore\": [\"\"] in data",
                       table.file_name(), column + 1);
    }
    columns.push_back(table.column(table.header()[column], "data.features"));
  }
  if (columns.empty()) throw InputError("{} has neither a text column nor any feature column", table.file_name());
  return columns;
}

std::set<Index> ignored_columns(const Table& table, const DataSpec& spec) {
  std::set<Index> ignored;
  for (const std::string& name : spec.ignore) {
    const std::vector<Index> columns = table.columns_named(name);
    if (columns.empty()) table.column(name, "data.ignore");
    ignored.insert(columns.begin(), columns.end());
  }
  return ignored;
}

/// Whether a feature is a different whole number in each row: in order, without gaps, or `in_any_way`.
bool numbers_the_rows(View<const double, 2> numbers, Index feature, bool in_any_way) {
  std::vector<double> values;
  for (Index row = 0; row < numbers.shape[0]; ++row) {
    const double value = numbers[row][feature];
    if (value != std::floor(value) || (row > 0 && value == values.back())) return false;
    values.push_back(value);
  }
  if (values.size() < 10) return false;
  if (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater())) return true;
  const auto [least, most] = std::ranges::minmax(values);
  if (!in_any_way && most - least + 1 != static_cast<double>(values.size())) return false;
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) == values.end();
}

bool is_named_as_id(const std::string& name) {
  const std::set<std::string> endings = {"id", "idx", "no", "nr", "序号", "编号"};
  const std::vector<std::string> words = words_of(name);
  return words.empty() || words[0] == "row" || words[0] == "index" || endings.contains(words.back()) ||
         endings.contains(comparable(name));
}

/// A row number gives the class away in a table that was once sorted. One that is named like it is refused unless it
/// was asked for.
void check_for_row_numbers(const DataSpec& spec, View<const double, 2> numbers, Dataset& dataset) {
  for (Index feature = 0; feature < numbers.shape[1] && spec.features.empty(); ++feature) {
    const std::string& name = dataset.training.feature_names[feature];
    const bool named_so = is_named_as_id(name);
    const bool counts = numbers_the_rows(numbers, feature, named_so);
    if (comparable(name).starts_with("unnamed: ") || (counts && named_so)) {
      throw InputError(
          "{}: column {} numbers the rows, which can give their class away; list it in data.ignore, or keep it with "
          "data.features",
          dataset.name, quote(name));
    }
    if (counts)
      dataset.notes.push_back(fmt::format(
          "feature {} counts the rows, or keeps step with them; if it is an id or a time, list it in data.ignore",
          quote(name)));
  }
}

/// Empty for a numeric table.
std::vector<std::string> read_texts(const Table& table, const DataSpec& spec, const std::set<Index>& reserved,
                                    const std::set<Index>& ignored, Dataset& dataset) {
  if (!spec.features.empty() || (spec.text.empty() && table.columns_named("text").empty())) return {};
  const Index column = table.column(spec.text.empty() ? "text" : spec.text, "data.text");
  if (spec.text.empty() && (ignored.contains(column) || reserved.contains(column))) return {};
  dataset.text_column = table.header()[column];
  if (reserved.contains(column))
    throw InputError("data.text: {} is the label or serves the split, and cannot be the text too", quote(spec.text));
  std::vector<std::string> texts;
  texts.reserve(table.rows());
  for (Index row = 0; row < table.rows(); ++row) texts.emplace_back(table.cell(row, column));
  const Index empty = std::ranges::count(texts, "");
  if (empty == table.rows()) throw InputError("{}: every cell of the text column is empty", table.file_name());
  if (empty > 0) dataset.notes.push_back(fmt::format("{} rows have no text, and count as one unknown word", empty));
  return texts;
}

std::string hash_of_rows(const Dataset& dataset) {
  std::string hashes = std::to_string(dataset.training.normal);
  const auto add_texts = [&](const std::vector<std::string>& texts) {
    std::string joined;
    for (const std::string& text : texts) joined.append(text).push_back('\0');
    hashes += hash_of(joined);
  };
  const auto add_numbers = [&](const auto& numbers) {
    hashes += hash_of({reinterpret_cast<const char*>(numbers.data()), std::span(numbers).size_bytes()});
  };
  add_texts(dataset.training.class_names);
  add_texts(dataset.training.feature_names);
  for (const Fold* fold : dataset.folds()) {
    for (const Part part : {kTrain, kValidation, kTest}) {
      add_texts(fold->part(part).texts);
      add_numbers(fold->part(part).features);
      add_numbers(fold->part(part).labels);
    }
  }
  return hash_of(hashes);
}

}  // namespace

std::vector<const Fold*> Dataset::folds() const {
  std::vector<const Fold*> all = {this};
  for (const Fold& fold : later_folds) all.push_back(&fold);
  return all;
}

std::vector<int> Dataset::labels(Part which) const {
  std::vector<int> all;
  for (const Fold* fold : folds()) std::ranges::copy(fold->part(which).labels, std::back_inserter(all));
  return all;
}

void Dataset::set_objective(double Metrics::* objective) {
  training.objective = objective;
  for (Fold& fold : later_folds) fold.training.objective = objective;
}

Dataset load_dataset(const DataSpec& spec) {
  const std::size_t bytes = std::filesystem::is_regular_file(spec.path) ? std::filesystem::file_size(spec.path) : 0;
  if (bytes > kLargestTable)
    throw InputError("{} is over the limit of {} MiB", spec.path.string(), kLargestTable >> 20);
  Table table(lines_of(spec), spec.label, "data.label");
  table.read_all(bytes);
  Dataset dataset;
  dataset.name = table.file_name();
  dataset.synthetic = !spec.synthetic.empty();
  if (!table.long_rows_note().empty()) dataset.notes.push_back(table.long_rows_note());
  TrainingData& data = dataset.training;

  const Index label_column = table.column(spec.label, "data.label");
  dataset.label_column = table.header()[label_column];
  const std::vector<int> labels = read_labels(table, label_column, data.class_names);
  note_equal_numbers(dataset);
  const std::set<Index> ignored = ignored_columns(table, spec);
  std::set<Index> reserved = {label_column};
  const std::vector<Part> parts = parts_of(table, spec, labels, ignored, reserved, dataset);

  std::vector<std::string> texts = read_texts(table, spec, reserved, ignored, dataset);
  const std::vector<Index> columns =
      texts.empty() ? feature_columns(table, spec, reserved, ignored) : std::vector<Index>();
  for (const Index column : columns) data.feature_names.push_back(table.header()[column]);
  Reading reading = spec.reading;
  const std::vector<double> numbers = read_numbers(
      table, columns, reading,
      "correct it, remove the row, list the column in data.ignore, or name it as data.text if it holds statements");
  check_for_row_numbers(spec, view_of(numbers, table.rows(), columns.size()), dataset);

  table.clear();

  // Each fold is the test rows once, with the next as the validation rows.
  const auto fill = [&](Fold& fold, Index number) {
    const std::array<LabelledRows*, kParts> destinations = {&fold.training.train, &fold.training.validation,
                                                            &fold.test};
    const auto part_of = [&](Index row) {
      return spec.folds == 0                           ? parts[row]
             : parts[row] == number                    ? kTest
             : parts[row] == (number + 1) % spec.folds ? kValidation
                                                       : kTrain;
    };
    for (Index row = 0; row < std::ssize(labels); ++row) destinations[part_of(row)]->labels.push_back(labels[row]);
    for (LabelledRows* rows : destinations) rows->features.reserve(rows->size() * columns.size());
    for (Index row = 0; row < std::ssize(labels); ++row) {
      LabelledRows& rows = *destinations[part_of(row)];
      const auto features = std::span(numbers).subspan(row * columns.size(), columns.size());
      rows.features.insert(rows.features.end(), features.begin(), features.end());
      if (!texts.empty()) rows.texts.push_back(spec.folds == 0 ? std::move(texts[row]) : texts[row]);
    }
  };
  fill(dataset, 0);
  choose_normal_class(spec, dataset);
  for (Index number = 1; number < spec.folds; ++number)
    fill(dataset.later_folds.emplace_back(Fold{{{}, {}, data.class_names, data.feature_names, data.normal}, {}}),
         number);
  check_parts(spec, dataset);
  dataset.hash = hash_of_rows(dataset);
  return dataset;
}

}  // namespace faultsweep
