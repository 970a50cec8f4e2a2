#pragma once

#include "harness/data/dataset.h"

namespace faultsweep {

/// Each row's part or fold, in the way that the `data` block asks for. Adds the columns that it used to `reserved`.
std::vector<Part> parts_of(const Table& table, const DataSpec& spec, std::span<const int> labels,
                           const std::set<Index>& ignored, std::set<Index>& reserved, Dataset& dataset);

}  // namespace faultsweep
