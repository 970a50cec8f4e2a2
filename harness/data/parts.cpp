#include "harness/data/parts.h"

#include <fmt/format.h>

#include <unordered_map>

#include "harness/data/classes.h"
#include "harness/data/synthetic.h"
#include "harness/data/times.h"
#include "kernels/scalar.h"

namespace faultsweep {
namespace {

/// The cells of a group or id column, with every spelling of one name made the same.
std::vector<std::string> names_in(const Table& table, Index column) {
  std::vector<std::string> names;
  for (Index row = 0; row < table.rows(); ++row) {
    if (names.emplace_back(name_key(table.cell(row, column))).empty())
      throw InputError("{}: the cell is empty, and the split needs it; fill it in or remove the row",
                       table.place(row, column));
  }
  return names;
}

std::vector<int> numbered(const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, int> ids;
  std::vector<int> numbers;
  numbers.reserve(names.size());
  for (const std::string& name : names) numbers.push_back(ids.try_emplace(name, ids.size()).first->second);
  return numbers;
}

/// A group's rows all take the time of its first, and no two groups have one time.
std::vector<double> by_first_of_group(const std::vector<double>& times, const std::vector<int>& groups) {
  std::vector<std::pair<double, int>> firsts(std::ranges::max(groups) + 1, {kInfinity<double>, 0});
  for (std::size_t row = 0; row < times.size(); ++row)
    firsts[groups[row]] = std::min(firsts[groups[row]], {times[row], groups[row]});
  std::vector<std::pair<double, int>> sorted = firsts;
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  ranks.reserve(times.size());
  for (const int group : groups)
    ranks.push_back(static_cast<double>(std::ranges::lower_bound(sorted, firsts[group]) - sorted.begin()));
  return ranks;
}

/// Groups and classes that overlap in time leave some.
void note_late_training_rows(std::span<const double> times, std::span<const Part> parts, Dataset& dataset) {
  double first_test = kInfinity<double>;
  for (std::size_t row = 0; row < times.size(); ++row)
    first_test = parts[row] == kTest ? std::min(first_test, times[row]) : first_test;
  Index late = 0;
  for (std::size_t row = 0; row < times.size(); ++row) late += parts[row] == kTrain && times[row] > first_test ? 1 : 0;
  if (late > 0)
    dataset.notes.push_back(fmt::format(
        "{} of the {} training rows are later than the first test row, so the test is not wholly of the future", late,
        std::ranges::count(parts, kTrain)));
}

}  // namespace

std::vector<Part> parts_of(const Table& table, const DataSpec& spec, std::span<const int> labels,
                           const std::set<Index>& ignored, std::set<Index>& reserved, Dataset& dataset) {
  const auto use = [&](const std::string& name, const char* key) {
    return *reserved.insert(table.column(name, key)).first;
  };
  const bool asked_to_draw = spec.split_ratios || spec.folds > 0 || !(spec.group + spec.order + spec.id).empty();
  const std::vector<Index> usual = table.columns_named("split");
  if (!spec.split_column.empty() || (!usual.empty() && !ignored.contains(usual[0]))) {
    const Index column = use(spec.split_column.empty() ? "split" : spec.split_column, "data.split");
    dataset.split = fmt::format("as column {} says", quote(table.header()[column]));
    if (!asked_to_draw && spec.split_seed != 0)
      dataset.notes.emplace_back("data.split_seed has no effect, because a column gives the split");
    if (!asked_to_draw) return split_in_column(table, column);
    dataset.notes.emplace_back("the table's split column is not used, because the data block draws another split");
  }

  const Ratios usual_ratios = spec.synthetic.empty() ? Ratios{6, 2, 2} : synthetic_table(spec.synthetic).split;
  const Ratios ratios = spec.folds > 0 ? Ratios(spec.folds, 1) : spec.split_ratios.value_or(usual_ratios);
  dataset.split = spec.folds > 0 ? fmt::format("{} folds", spec.folds) : fmt::format("{}", fmt::join(ratios, ":"));
  std::vector<std::string> names;
  if (!spec.id.empty()) names = names_in(table, use(spec.id, "data.id"));
  if (!spec.group.empty()) {
    names = names_in(table, use(spec.group, "data.group"));
    dataset.split += fmt::format(", keeping each of the {} groups in {} together",
                                 std::ranges::max(numbered(names)) + 1, quote(spec.group));
  }
  if (!spec.order.empty()) {
    dataset.split +=
        fmt::format(", in the order of {}{}", quote(spec.order), spec.order_by_class ? " within each class" : "");
    const std::vector<double> times = read_times(table, use(spec.order, "data.order"), spec.reading);
    const std::vector<int> one_stratum(labels.size());
    std::vector<Part> parts = ordered_split(names.empty() ? times : by_first_of_group(times, numbered(names)),
                                            spec.order_by_class ? labels : one_stratum, ratios);
    note_late_training_rows(times, parts, dataset);
    if (spec.split_seed != 0) dataset.notes.emplace_back("data.split_seed has no effect on a split by order");
    return parts;
  }
  if (!spec.id.empty()) {
    dataset.split += fmt::format(", by a hash of {}", quote(spec.group.empty() ? spec.id : spec.group));
    std::vector<Part> parts;
    parts.reserve(names.size());
    for (const std::string& name : names) parts.push_back(hashed_part(name, ratios, spec.split_seed));
    return parts;
  }
  dataset.split += ", stratified";
  if (!names.empty()) return grouped_split(labels, numbered(names), ratios, spec.split_seed);
  return stratified_split(labels, ratios, spec.split_seed, spec.folds == 0);
}

}  // namespace faultsweep
