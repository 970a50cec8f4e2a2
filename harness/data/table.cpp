#include "harness/data/table.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "harness/data/csv.h"
#include "models/input_error.h"

namespace faultsweep {

Table::Table(Lines lines, const std::string& anchor, const std::string& key, bool may_stand_alone)
    : lines_(std::move(lines)) {
  const Header found = find_header(lines_, anchor, key, may_stand_alone);
  header_line_ = found.line;
  header_ = found.names;
  for (; header_.size() > 1 && header_.back().empty(); ++unnamed_at_end_) header_.pop_back();
  for (const std::string& name : header_) comparable_header_.push_back(comparable(name));
  separator_ = found.separator;
  lines_.rewind(header_line_ - 1);
  lines_.let_go();
  CsvReader(lines_, separator_ == '\0' ? ',' : separator_).next();
  reader_.emplace(lines_, found.separator);
}

// Files joined end to end do.
bool Table::repeats_header(std::span<const std::string_view> cells) const {
  const auto bytes = [](const auto& all) {
    return std::transform_reduce(all.begin(), all.end(), std::size_t{0}, std::plus(), std::ranges::size);
  };
  if (cells.size() < 2 || bytes(cells) != bytes(header_) ||
      std::ranges::count(comparable_header_, comparable(cells[0])) == 0)
    return false;
  std::vector<std::string> names;
  std::ranges::transform(cells, std::back_inserter(names), comparable);
  if (names == comparable_header_) return true;
  if (!std::ranges::is_permutation(names, comparable_header_)) return false;
  throw InputError("{}, line {}: this is the header again, with its columns in another order", file_name(),
                   reader_->line());
}

std::string Table::long_rows_note() const {
  if (long_rows_ == 0) return "";
  return fmt::format(
      "{} rows have a quoted cell that runs over several lines, the first from line {}; a stray quote would do that "
      "too",
      long_rows_, first_long_row_);
}

bool Table::read_row() {
  auto cells = reader_->next();
  if (cells.empty()) return false;
  while (cells.size() > header_.size() && cells.back().empty()) cells = cells.first(cells.size() - 1);
  if (cells.size() > header_.size() && cells.size() <= header_.size() + unnamed_at_end_) {
    throw InputError(
        "{}, line {}: {} is under a column that has no name; name it, or put quotes round a cell that holds the "
        "separator",
        file_name(), reader_->line(), quote(cells.back()));
  }
  if (cells.size() != header_.size()) {
    throw InputError("{}, line {}: the row has {} cells, but the header on line {} has {}{}", file_name(),
                     reader_->line(), cells.size(), header_line_, header_.size(),
                     cells.size() > header_.size() ? "; a cell that holds the separator needs quotes round it" : "");
  }
  if (repeats_header(cells)) return true;
  if (lines_.number() > reader_->line() && long_rows_++ == 0) first_long_row_ = reader_->line();
  for (const std::string_view cell : cells) starts_.push_back(static_cast<std::uint32_t>(text_.append(cell).size()));
  row_lines_.push_back(reader_->line());
  return true;
}

void Table::clear() {
  std::string().swap(text_);
  starts_ = std::vector<std::uint32_t>{0};
  row_lines_ = std::vector<Index>();
}

void Table::read_all(std::size_t expected_bytes) {
  constexpr std::size_t kSample = 1 << 20;
  for (bool sized = false; read_row();) {
    // Growing by doubling would touch twice the memory, which costs more than the parsing.
    if (text_.size() + starts_.size() > kSample && !std::exchange(sized, true)) {
      const std::size_t times = expected_bytes / kSample * 17 / 16 + 1;
      text_.reserve(times * text_.size());
      starts_.reserve(times * starts_.size());
      row_lines_.reserve(times * row_lines_.size());
    }
    if (text_.size() + starts_.size() > kLargestTable)
      throw InputError("{} is over the limit of {} MiB", file_name(), kLargestTable >> 20);
  }
  if (rows() == 0) throw InputError("{} has no rows under its header", file_name());
}

bool Table::read_some() {
  text_.clear();
  starts_ = {0};
  row_lines_.clear();
  const auto enough = [&] {
    return rows() >= 4096 || text_.size() + starts_.size() > kLongestRow || (rows() > 0 && lines_.would_wait());
  };
  while (!enough() && read_row()) continue;
  return rows() > 0;
}

std::string Table::place(Index row, Index column) const {
  return fmt::format("{}, line {}, column {}", file_name(), row_lines_[row], quote(header_[column]));
}

std::vector<Index> Table::columns_named(const std::string& name) const {
  const std::string wanted = comparable(name);
  std::vector<Index> columns;
  for (Index column = 0; column < std::ssize(header_); ++column) {
    if (comparable_header_[column] == wanted) columns.push_back(column);
  }
  return columns;
}

Index Table::column(const std::string& name, const std::string& key) const {
  const std::vector<Index> columns = columns_named(name);
  if (columns.empty()) throw no_column(file_name(), name, key, header_);
  if (columns.size() > 1) {
    throw InputError("{}: columns {} and {} are both named {}; rename one", file_name(), columns[0] + 1, columns[1] + 1,
                     quote(name));
  }
  return columns[0];
}

}  // namespace faultsweep
