#pragma once

#include <vector>

#include "harness/data/lines.h"

namespace faultsweep {

/// A name as it is compared: folded, with each run of spaces as one.
std::string comparable(std::string_view name);

struct Header {
  char separator = ',';  ///< Zero for a single column.
  Index line = 0;
  Index last_line = 0;
  std::vector<std::string> names;
};

/// The first row under any titles that has a cell named `anchor`, with commas, semicolons or tabs between its cells.
/// `key` says in a message where that name came from. With `may_stand_alone`, it may be the only column.
/// It waits for no more of a pipe than the row under the header.
Header find_header(Lines& lines, const std::string& anchor, const std::string& key, bool may_stand_alone);

InputError no_column(const std::string& file_name, const std::string& name, const std::string& key,
                     std::span<const std::string> names);

}  // namespace faultsweep
