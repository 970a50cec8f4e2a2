#include "harness/data/split.h"

#include <map>
#include <numeric>

#include "harness/files.h"
#include "kernels/random_stream.h"
#include "kernels/scalar.h"
#include "models/input_error.h"
#include "models/rows.h"

namespace faultsweep {

namespace {

/// The part that holds a point from 0 to 1.
Part part_at(double point, const Ratios& ratios) {
  double left = point * std::accumulate(ratios.begin(), ratios.end(), 0.0);
  std::size_t part = 0;
  while (part + 1 < ratios.size() && (left -= ratios[part]) >= 0) ++part;
  return static_cast<Part>(part);
}

}  // namespace

std::vector<Part> stratified_split(std::span<const int> labels, const Ratios& ratios, std::uint32_t seed,
                                   bool train_first) {
  std::vector<std::pair<int, int>> order(labels.size());
  for (int row = 0; row < std::ssize(labels); ++row) order[row] = {row, labels[row]};
  RandomStream({seed, Purpose::kSplit}).shuffle(order);
  std::vector<std::vector<int>> by_class(std::ranges::max(labels) + 1);
  for (const auto& [row, label] : order) by_class[label].push_back(row);

  // Class after class, each row goes to the part that is owed most.
  const double total = std::accumulate(ratios.begin(), ratios.end(), 0.0);
  Ratios owed(ratios.size());
  std::vector<Part> parts(labels.size());
  for (const std::vector<int>& rows : by_class) {
    for (const int row : rows) {
      for (std::size_t part = 0; part < ratios.size(); ++part) owed[part] += ratios[part] / total;
      parts[row] =
          train_first && row == rows[0] ? kTrain : static_cast<Part>(std::ranges::max_element(owed) - owed.begin());
      owed[parts[row]] -= 1;
    }
  }
  return parts;
}

// Each group goes where it adds least to Σ (a part's share of a class)² / the part's ratio, which is lowest when every
// class keeps the ratios. The largest go first, but only roughly, so that the seed matters.
std::vector<Part> grouped_split(std::span<const int> labels, std::span<const int> groups, const Ratios& ratios,
                                std::uint32_t seed) {
  const std::vector<Index> sizes = class_sizes(labels, std::ranges::max(labels) + 1);
  const std::vector<Index> group_sizes = class_sizes(groups, std::ranges::max(groups) + 1);
  std::vector<std::map<int, double>> shares(group_sizes.size());
  for (std::size_t row = 0; row < labels.size(); ++row) shares[groups[row]][labels[row]] += 1.0 / sizes[labels[row]];
  std::vector<int> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  RandomStream stream({seed, Purpose::kSplit});
  std::vector<double> turns(order.size());
  for (const int group : order) turns[group] = static_cast<double>(group_sizes[group]) * stream.uniform(1, 3);
  std::ranges::stable_sort(order, std::greater(), [&](int group) { return turns[group]; });

  std::vector<std::vector<double>> held(ratios.size(), std::vector<double>(sizes.size()));
  std::vector<double> unfilled = ratios;
  std::vector<Part> part_of(order.size());
  Index left = std::ssize(order);
  for (const int group : order) {
    const bool must_fill = left-- <= std::ssize(unfilled) - std::ranges::count(unfilled, 0.0);
    std::vector<double> costs(ratios.size());
    for (std::size_t part = 0; part < ratios.size(); ++part) {
      for (const auto& [label, share] : shares[group])
        costs[part] += share * (2 * held[part][label] + share) / ratios[part];
      if (must_fill && unfilled[part] == 0) costs[part] = kInfinity<double>;
    }
    const Part part = part_of[group] = static_cast<Part>(std::ranges::min_element(costs) - costs.begin());
    for (const auto& [label, share] : shares[group]) held[part][label] += share;
    unfilled[part] = 0;
  }
  std::vector<Part> parts;
  for (const int group : groups) parts.push_back(part_of[group]);
  return parts;
}

std::vector<Part> ordered_split(std::span<const double> times, std::span<const int> strata, const Ratios& ratios) {
  std::map<int, std::vector<double>> sorted;
  for (std::size_t row = 0; row < times.size(); ++row) sorted[strata[row]].push_back(times[row]);
  for (auto& [stratum, all] : sorted) std::ranges::sort(all);
  std::vector<Part> parts;
  for (std::size_t row = 0; row < times.size(); ++row) {
    const std::vector<double>& all = sorted[strata[row]];
    const auto [first, end] = std::ranges::equal_range(all, times[row]);
    const double middle = static_cast<double>((first - all.begin()) + (end - all.begin())) / 2;
    parts.push_back(first == all.begin() ? kTrain : part_at(middle / static_cast<double>(all.size()), ratios));
  }
  return parts;
}

Part hashed_part(std::string_view name, const Ratios& ratios, std::uint32_t seed) {
  return part_at(unit_interval(std::stoul(hash_of(fmt::format("{} {}", seed, name)).substr(0, 8), nullptr, 16)),
                 ratios);
}

std::vector<Part> split_in_column(const Table& table, Index column) {
  static const std::map<std::string, Part> names = {
      {"train", kTrain},      {"training", kTrain}, {"validation", kValidation},
      {"valid", kValidation}, {"val", kValidation}, {"dev", kValidation},
      {"test", kTest},        {"testing", kTest}};
  std::vector<Part> parts;
  for (Index row = 0; row < table.rows(); ++row) {
    const auto found = names.find(comparable(table.cell(row, column)));
    if (found == names.end()) {
      throw InputError("{}: {} is not train, validation or test", table.place(row, column),
                       quote(table.cell(row, column)));
    }
    parts.push_back(found->second);
  }
  return parts;
}

}  // namespace faultsweep
