#include "harness/data/table.h"

#include <algorithm>

#include "harness/data/csv.h"
#include "models/input_error.h"
#include "models/text/words.h"

namespace faultsweep {
namespace {

struct Header {
  char separator = ',';
  Index line = 0;
  std::vector<std::string> names;
};

InputError no_column(const std::string& file_name, const std::string& name, const std::string& key,
                     std::span<const std::string> names) {
  return InputError("{} has no column {} ({}); {}", file_name, quote(name), key, suggestion(name, names));
}

Header find_header(Lines& lines, const std::string& anchor, const std::string& key, bool may_stand_alone) {
  const std::string wanted = comparable(anchor);
  Header found;
  Header likeliest;
  std::exception_ptr fault;
  // The first row alone at first, so that a pipe need not send more.
  for (const Index rows_searched : {1, 50}) {
    for (const char separator : {',', ';', '\t'}) {
      lines.rewind();
      CsvReader reader(lines, separator);
      Index rows = 0;
      try {
        for (; rows < rows_searched; ++rows) {
          const auto cells = reader.next();
          const bool named =
              std::ranges::any_of(cells, [&](std::string_view cell) { return comparable(cell) == wanted; });
          Header& best = named ? found : likeliest;
          const bool wider =
              cells.size() > best.names.size() && (named || best.names.size() < 2 || reader.line() <= best.line);
          if (wider) best = {separator, reader.line(), {cells.begin(), cells.end()}};
          if (cells.empty() || (named && cells.size() > 1)) break;
        }
      } catch (const Unreadable&) {
        throw;
      } catch (const InputError&) {
        if (rows == 0 && !fault) fault = std::current_exception();  // It may only be the wrong separator.
      }
    }
    if (found.names.size() > 1 || (found.names.size() == 1 && may_stand_alone)) break;
  }
  // Nothing separates the cells of a single column.
  if (found.names.size() == 1) found.separator = '\0';
  if (!found.names.empty()) return found;
  if (fault && likeliest.names.size() < 2) std::rethrow_exception(fault);
  if (likeliest.names.empty()) throw InputError("{} is empty", lines.name());
  throw no_column(lines.name(), anchor, key, likeliest.names);
}

}  // namespace

std::string comparable(std::string_view name) {
  std::string plain = folded(name);
  std::ranges::replace_if(plain, [](char byte) { return byte == '\t' || byte == '\n'; }, ' ');
  plain.erase(std::unique(plain.begin(), plain.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
              plain.end());
  if (plain.ends_with(' ')) plain.pop_back();
  return plain.starts_with(' ') ? plain.substr(1) : plain;
}

Table::Table(Lines lines, const std::string& anchor, const std::string& key, bool may_stand_alone)
    : lines_(std::move(lines)) {
  const Header found = find_header(lines_, anchor, key, may_stand_alone);
  header_line_ = found.line;
  header_ = found.names;
  while (header_.size() > 1 && header_.back().empty()) header_.pop_back();
  for (const std::string& name : header_) comparable_header_.push_back(comparable(name));
  lines_.rewind();
  lines_.let_go();
  CsvReader above(lines_, found.separator == '\0' ? ',' : found.separator);
  while (above.line() < header_line_ && !above.next().empty()) continue;
  reader_.emplace(lines_, found.separator);
}

bool Table::read_row() {
  auto cells = reader_->next();
  if (cells.empty()) return false;
  while (cells.size() > header_.size() && cells.back().empty()) cells = cells.first(cells.size() - 1);
  if (cells.size() != header_.size()) {
    throw InputError("{}, line {}: the row has {} cells, but the header on line {} has {}{}", file_name(),
                     reader_->line(), cells.size(), header_line_, header_.size(),
                     cells.size() > header_.size() ? "; a cell that holds the separator needs quotes round it" : "");
  }
  if (cells.size() > 1 && std::ranges::equal(cells, header_)) return true;  // Files joined end to end repeat it.
  for (const std::string_view cell : cells) starts_.push_back(static_cast<std::uint32_t>(text_.append(cell).size()));
  row_lines_.push_back(reader_->line());
  return true;
}

void Table::read_all() {
  while (read_row()) {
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
