#pragma once

#include <span>
#include <vector>

#include "harness/data/lines.h"

namespace faultsweep {

constexpr Index kMostColumns = 20000;

/// The rows of a CSV file that are not blank. Cells come without the spaces round them.
class CsvReader {
 public:
  CsvReader(Lines& lines, char separator);
  ~CsvReader();

  /// The next row, until the next call, or no cells at the end. Throws InputError for a quote that is not closed, and
  /// for a row past the limits.
  std::span<const std::string_view> next();
  /// Where that row began.
  Index line() const { return line_; }

 private:
  class QuotedRow;
  void split_plain(std::string_view text);
  void split_quoted(std::string_view text);

  Lines& lines_;
  char separator_;
  std::unique_ptr<QuotedRow> quoted_;
  std::vector<std::string_view> cells_;
  Index line_ = 0;
};

/// Text as a CSV cell. What a spreadsheet would run as a formula gets an apostrophe in front; -1 does not.
std::string csv_cell(std::string_view text);

}  // namespace faultsweep
