#include "harness/data/header.h"

#include <algorithm>

#include "harness/data/csv.h"
#include "models/text/words.h"

namespace faultsweep {
namespace {

constexpr Index kRowsSearched = 50;

/// A file's first rows. A title need not be good CSV, so a line that is not is passed over.
class Leading {
 public:
  Leading(Lines& lines, const std::string& anchor) : lines_(lines), wanted_(comparable(anchor)) {}

  bool is_anchor(std::string_view cell) const { return comparable(cell) == wanted_; }
  bool has_anchor(const Header& row) const {
    return std::ranges::any_of(row.names, [&](const std::string& cell) { return is_anchor(cell); });
  }

  /// The next row, under the separator that finds the anchor or else the most cells. It is on line 0 at the end.
  Header next() {
    std::vector<Header> readings;
    for (const char separator : {',', ';', '\t'}) {
      lines_.rewind(skipped_);
      CsvReader reader(lines_, separator);
      if (readings.emplace_back(read(reader, separator)).line == 0) return {};
    }
    // What is blank under one separator holds no name under any.
    const Index line = std::ranges::max(readings, {}, &Header::line).line;
    const bool level = std::ranges::count(readings, line, &Header::line) == std::ssize(readings);
    Header row = level
                     ? std::ranges::max(readings, {},
                                        [&](const Header& one) { return std::pair(has_anchor(one), one.names.size()); })
                     : Header{',', line - 1, line - 1, {}};
    skipped_ = row.last_line;
    return row;
  }

  /// The first other row under `header` that has the anchor, as far as a pipe has come.
  std::optional<Header> rival_of(const Header& header) {
    lines_.rewind(header.line - 1);
    CsvReader reader(lines_, header.separator);
    reader.next();
    for (Index count = 0; count < kRowsSearched && (count == 0 || !lines_.would_wait()); ++count) {
      Header row = read(reader, header.separator);
      if (row.names.empty()) break;
      if (has_anchor(row) && !std::ranges::is_permutation(row.names, header.names, {}, comparable, comparable))
        return row;
    }
    return std::nullopt;
  }

  std::exception_ptr fault;  ///< The first. It may only be the wrong separator.

 private:
  Header read(CsvReader& reader, char separator) {
    try {
      const auto cells = reader.next();
      return {separator, cells.empty() ? 0 : reader.line(), lines_.number(), {cells.begin(), cells.end()}};
    } catch (const Unreadable&) {
      throw;
    } catch (const InputError&) {
      if (!fault) fault = std::current_exception();
      return {separator, reader.line(), reader.line(), {}};
    }
  }

  Lines& lines_;
  std::string wanted_;
  Index skipped_ = 0;
};

Index filled_cells(const Header& row) { return std::ssize(row.names) - std::ranges::count(row.names, ""); }

/// A title such as "Status;All" looks like a header of two columns. One that is wider than it shows which it is.
Header past_title(Leading& rows, const Header& first, const std::string& file_name) {
  if (filled_cells(first) > 2 || !rows.is_anchor(first.names[0])) return first;
  const std::optional<Header> rival = rows.rival_of(first);
  if (!rival) return first;
  if (filled_cells(*rival) > filled_cells(first)) return *rival;
  // A class may have the name of its column, as "spam" does.
  if (rows.is_anchor(rival->names[0])) return first;
  throw InputError("{}: lines {} and {} both hold {}, so either may be the header; remove the one that is not",
                   file_name, first.line, rival->line, quote(first.names[0]));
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

Header find_header(Lines& lines, const std::string& anchor, const std::string& key, bool may_stand_alone) {
  Leading rows(lines, anchor);
  std::optional<Header> alone;
  Header likeliest;
  for (Index count = 0; count < kRowsSearched; ++count) {
    const Header row = rows.next();
    const bool named = rows.has_anchor(row);
    if (named && row.names.size() > 1) return past_title(rows, row, lines.name());
    // The name by itself is a title if a wider header follows at once, and otherwise may be the header.
    if (row.line == 0 || (alone && may_stand_alone && !row.names.empty())) break;
    if (named && !alone) alone = {'\0', row.line, row.last_line, row.names};
    if (likeliest.names.size() < std::min<std::size_t>(row.names.size(), 2)) likeliest = row;
  }
  if (alone) return *alone;
  if (rows.fault && likeliest.names.size() < 2) std::rethrow_exception(rows.fault);
  if (likeliest.names.empty()) throw InputError("{} is empty", lines.name());
  throw no_column(lines.name(), anchor, key, likeliest.names);
}

InputError no_column(const std::string& file_name, const std::string& name, const std::string& key,
                     std::span<const std::string> names) {
  return InputError("{} has no column {} ({}); {}", file_name, quote(name), key, suggestion(name, names));
}

}  // namespace faultsweep
