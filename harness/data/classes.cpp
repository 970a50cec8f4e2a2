#include "harness/data/classes.h"

#include <cmath>
#include <unordered_map>

#include "harness/data/numbers.h"
#include "models/input_error.h"
#include "models/text/words.h"

namespace faultsweep {
namespace {

/// With either decimal mark, but not 1,000. Longer codes would be rounded.
std::optional<double> number_in(std::string name) {
  if (name.starts_with('0') || name.find(',') + 4 != name.size()) std::ranges::replace(name, ',', '.');
  return name.size() < 16 ? plain_number(name) : std::nullopt;
}

}  // namespace

std::string name_key(std::string_view name) {
  std::string key = comparable(name);
  std::erase(key, ' ');
  const auto number = number_in(key);
  if (!number) return key;
  // Other numbers keep their digits, since 1.1 and 1.10 can be two codes.
  std::ranges::replace(key, ',', '.');
  return *number == std::floor(*number) ? fmt::format("{}", *number) : key;
}

Index class_named(std::span<const std::string> classes, const std::string& name) {
  const auto spelt = std::ranges::find(classes, name_key(name), name_key);
  const auto number = number_in(name);
  if (spelt != classes.end() || !number) return spelt - classes.begin();
  const auto equal = std::ranges::find(classes, number, number_in);
  // A spreadsheet drops the zeros at a number's end, but adds none.
  if (equal != classes.end() && (equal->size() < name.size() || std::ranges::count(classes, number, number_in) > 1))
    throw InputError("{} is the same number as the class {}; spell it so, or give a new class another name",
                     quote(name), quote(*equal));
  return equal - classes.begin();
}

std::vector<int> read_labels(const Table& table, Index column, std::vector<std::string>& names) {
  // At first a class is known by its first row.
  std::unordered_map<std::string_view, int> by_spelling;
  std::map<std::string, int> by_key;
  std::vector<int> labels(table.rows());
  for (int row = 0; row < table.rows(); ++row) {
    const std::string_view name = table.cell(row, column);
    auto known = by_spelling.find(name);
    if (known == by_spelling.end()) {
      if (name.empty())
        throw InputError("{}: the label is empty; label the row or remove it", table.place(row, column));
      const int first = by_key.try_emplace(name_key(name), row).first->second;
      if (!look_alike(name, table.cell(first, column))) {
        throw InputError("{}: {} is another spelling of {} on line {}; spell one class one way",
                         table.place(row, column), quote(name), quote(table.cell(first, column)), table.line(first));
      }
      if (std::ssize(by_key) > kMostClasses) {
        throw InputError("{}: over the limit of {} classes; is data.label the right column?", table.place(row, column),
                         kMostClasses);
      }
      known = by_spelling.emplace(name, first).first;
    }
    labels[row] = known->second;
  }
  std::vector<int> places(std::ranges::max(labels) + 1);
  for (const auto& [name, first] : std::map(by_spelling.begin(), by_spelling.end())) {
    if (name != table.cell(first, column)) continue;
    places[first] = static_cast<int>(names.size());
    names.emplace_back(name);
  }
  if (names.size() < 2) {
    throw InputError("{}: column {} holds a single class, {}; a classifier needs two or more", table.file_name(),
                     quote(table.header()[column]), quote(names[0]));
  }
  for (int& label : labels) label = places[label];
  return labels;
}

void note_equal_numbers(Dataset& dataset) {
  std::map<double, std::string_view> seen;
  for (const std::string& name : dataset.training.class_names) {
    const auto number = number_in(name);
    if (number && !seen.emplace(*number, name).second)
      dataset.notes.push_back(
          fmt::format("{} and {} are two classes, though they are one number", quote(seen.at(*number)), quote(name)));
  }
}

void choose_normal_class(const DataSpec& spec, Dataset& dataset) {
  TrainingData& data = dataset.training;
  if (spec.normal.empty()) {
    const std::vector<Index> sizes = class_sizes(data.train.labels, data.classes());
    data.normal = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
    if (std::ranges::count(sizes, sizes[data.normal]) > 1) {
      dataset.notes.emplace_back("no class is the largest, so the normal class is a guess; name it in data.normal");
    }
    return;
  }
  data.normal = static_cast<int>(class_named(data.class_names, spec.normal));
  if (data.normal == data.classes()) {
    throw InputError("data.normal: there is no class {}; {}", quote(spec.normal),
                     suggestion(spec.normal, data.class_names));
  }
}

void check_parts(const DataSpec& spec, Dataset& dataset) {
  const std::vector<std::string>& names = dataset.training.class_names;
  const char* advice =
      spec.order.empty() || spec.order_by_class ? "" : R"(; "order_by_class": true in data splits each class by time)";
  const auto note_few = [&](const std::vector<int>& labels, Index fewest, Index most, const std::string& before) {
    const std::vector<Index> sizes = class_sizes(labels, std::ssize(names));
    std::vector<std::string> few;
    for (std::size_t label = 0; label < names.size(); ++label) {
      if (sizes[label] >= fewest && sizes[label] <= most) few.push_back(names[label]);
    }
    if (!few.empty()) dataset.notes.push_back(before + listing(few));
  };
  for (const Part part : {kTrain, kValidation, kTest}) {
    for (const Fold* fold : dataset.folds()) {
      const std::vector<int>& labels = fold->part(part).labels;
      if (labels.empty() && (part != kValidation || spec.folds > 0))
        throw InputError("{}: the split ({}) leaves no {} rows", dataset.name, dataset.split, kPartNames[part]);
      if (part == kTrain && std::ranges::count(labels, labels[0]) == std::ssize(labels)) {
        throw InputError("{}: the training rows hold a single class, {}; a classifier needs two or more{}",
                         dataset.name, quote(names[labels[0]]), advice);
      }
    }
    if (dataset.part(part).size() > 0)
      note_few(dataset.labels(part), 0, 0, fmt::format("the {} rows have no ", kPartNames[part]));
  }
  note_few(dataset.training.train.labels, 1, 4, "scores are unreliable for classes with under 5 training rows: ");
}

}  // namespace faultsweep
