// Ways to give each row a part: train, validation and test, or else one of the folds.
#pragma once

#include <array>

#include "harness/data/table.h"

namespace faultsweep {

enum Part : std::uint8_t { kTrain, kValidation, kTest, kParts };
constexpr std::array<const char*, kParts> kPartNames = {"train", "validation", "test"};

/// A share for each part, on any scale.
using Ratios = std::vector<double>;

/// Drawn so that every class and the whole table keep the ratios as nearly as whole rows can.
/// With `train_first`, every class gets a row of the first part.
std::vector<Part> stratified_split(std::span<const int> labels, const Ratios& ratios, std::uint32_t seed,
                                   bool train_first = true);

/// The same, as nearly as whole groups can. Groups are numbered from 0.
std::vector<Part> grouped_split(std::span<const int> labels, std::span<const int> groups, const Ratios& ratios,
                                std::uint32_t seed);

/// The earliest rows go to the first part, within each stratum. Rows of one time and stratum stay together.
std::vector<Part> ordered_split(std::span<const double> times, std::span<const int> strata, const Ratios& ratios);

/// By a hash of the name alone, so that no other row can move it.
Part hashed_part(std::string_view name, const Ratios& ratios, std::uint32_t seed);

/// As a column names it.
std::vector<Part> split_in_column(const Table& table, Index column);

}  // namespace faultsweep
