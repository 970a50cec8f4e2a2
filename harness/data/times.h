#pragma once

#include "harness/data/table.h"

namespace faultsweep {

/// A column of numbers, or of dates with or without times, as numbers that sort in the same order. Throws InputError
/// for any other cell, and where day-first and month-first both read and give different orders.
std::vector<double> read_times(const Table& table, Index column, const Reading& reading);

}  // namespace faultsweep
