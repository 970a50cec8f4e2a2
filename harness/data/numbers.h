#pragma once

#include <optional>
#include <span>

#include "harness/data/table.h"

namespace faultsweep {

/// The finite number that is the whole of `text`, if it is one.
std::optional<double> plain_number(std::string_view text);

/// The given columns as finite numbers [row, column]. The mark that is not `reading.decimal` may group thousands. If
/// that is empty, it becomes the mark with which every cell reads, once a cell has one. Throws InputError, with
/// `advice`, for a cell that is not a number, and where both marks read and differ.
std::vector<double> read_numbers(const Table& table, std::span<const Index> columns, Reading& reading,
                                 std::string_view advice);

}  // namespace faultsweep
