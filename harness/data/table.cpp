#include "harness/data/table.h"

#include <algorithm>
#include <numeric>
#include <utility>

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

/// The first rows under one separator. A title need not be good CSV, so a line that is not is passed over.
class Leading {
 public:
  Leading(Lines& lines, char separator) : lines_(lines), separator_(separator) { restart(0); }

  std::span<const std::string_view> next() {
    try {
      return reader_->next();
    } catch (const Unreadable&) {
      throw;
    } catch (const InputError&) {
      if (!fault) fault = std::current_exception();
      restart(reader_->line());
      return kNothing;
    }
  }
  Index line() const { return reader_->line(); }

  std::exception_ptr fault;

 private:
  void restart(Index skipped) {
    lines_.rewind(skipped);
    reader_.emplace(lines_, separator_);
  }

  static constexpr std::array<std::string_view, 1> kNothing = {""};
  Lines& lines_;
  char separator_;
  std::optional<CsvReader> reader_;
};

Header find_header(Lines& lines, const std::string& anchor, const std::string& key, bool may_stand_alone) {
  const std::string wanted = comparable(anchor);
  Header found;
  Header likeliest;
  std::exception_ptr fault;
  // The first row alone at first, so that a pipe need not send more.
  for (const Index rows_searched : {1, 50}) {
    for (const char separator : {',', ';', '\t'}) {
      Leading rows(lines, separator);
      bool after_name = false;
      for (Index row = 0; row < rows_searched; ++row) {
        const auto cells = rows.next();
        const bool named =
            std::ranges::any_of(cells, [&](std::string_view cell) { return comparable(cell) == wanted; });
        Header& best = named ? found : likeliest;
        const bool wider =
            cells.size() > best.names.size() && (named || best.names.size() < 2 || rows.line() <= best.line);
        if (wider) best = {separator, rows.line(), {cells.begin(), cells.end()}};
        // The name by itself is a title if a wider header follows at once, and otherwise may be the header.
        if (cells.empty() || (named && cells.size() > 1) || (std::exchange(after_name, named) && may_stand_alone))
          break;
      }
      if (!fault) fault = rows.fault;  // It may only be the wrong separator.
    }
    if (found.names.size() > 1) break;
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
