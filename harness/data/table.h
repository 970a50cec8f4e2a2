#pragma once

#include <cstdint>

#include "harness/data/csv.h"
#include "harness/data/header.h"

namespace faultsweep {

constexpr std::size_t kLargestTable = std::size_t{1} << 30;

/// The cells of a CSV file as text: all its rows, or the next few.
class Table {
 public:
  /// See find_header.
  Table(Lines lines, const std::string& anchor, const std::string& key, bool may_stand_alone = false);

  /// Reads the rows that are left. Throws InputError if there are none, or over 1 GiB of them.
  void read_all(std::size_t expected_bytes = 0);
  /// Gives up the rows and their memory.
  void clear();
  /// Replaces the rows with the next few thousand, or with those that have come so far. Returns false at the end.
  bool read_some();

  const std::string& file_name() const { return lines_.name(); }
  const std::vector<std::string>& header() const { return header_; }
  Index rows() const { return std::ssize(row_lines_); }
  Index line(Index row) const { return row_lines_[row]; }
  std::string_view cell(Index row, Index column) const {
    const Index index = row * std::ssize(header_) + column;
    return {text_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }
  char separator() const { return separator_; }
  /// About the rows so far that took several lines, or nothing.
  std::string long_rows_note() const;
  /// Whether any cell has this byte.
  bool holds(char byte) const { return text_.find(byte) != std::string::npos; }
  /// "FILE, line N, column NAME", for a message.
  std::string place(Index row, Index column) const;

  /// The columns of that name, in any case.
  std::vector<Index> columns_named(const std::string& name) const;
  /// Throws InputError, naming the sweep file's `key`, unless there is exactly one.
  Index column(const std::string& name, const std::string& key) const;

 private:
  bool read_row();
  bool repeats_header(std::span<const std::string_view> cells) const;

  Lines lines_;
  std::optional<CsvReader> reader_;
  char separator_ = ',';
  Index header_line_ = 0;
  std::size_t unnamed_at_end_ = 0;
  Index long_rows_ = 0;
  Index first_long_row_ = 0;
  std::vector<std::string> header_;
  std::vector<std::string> comparable_header_;
  std::string text_;
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<Index> row_lines_;
};

}  // namespace faultsweep
