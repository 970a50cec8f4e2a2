#include "harness/data/csv.h"

#include <csv.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "harness/data/numbers.h"
#include "models/input_error.h"

namespace faultsweep {
namespace {

std::string_view trimmed(std::string_view cell) {
  // With the no-break, ideographic and zero-width spaces that come with pasted text.
  constexpr std::array<std::string_view, 8> kSpaces = {" ", "\t", "\r", "\n", "\u00A0", "\u3000", "\u200B", "\uFEFF"};
  const auto plain = [](char byte) { return byte > ' ' && byte <= '~'; };
  for (std::size_t before = 0;
       !cell.empty() && cell.size() != before && !(plain(cell.front()) && plain(cell.back()));) {
    before = cell.size();
    for (const std::string_view space : kSpaces) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  return cell;
}

}  // namespace

/// libcsv, fed a line at a time so that each row's line is known.
class CsvReader::QuotedRow {
 public:
  explicit QuotedRow(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1 << 16);
  }
  QuotedRow(const QuotedRow&) = delete;
  QuotedRow& operator=(const QuotedRow&) = delete;
  ~QuotedRow() { csv_free(&parser_); }

  /// A row on one line is read leniently, so that `bolt 5" worn` stays as typed. One that runs on must be strict CSV,
  /// or a stray quote would swallow the rows up to the next. Returns false for such a fault.
  bool feed(std::string_view line, bool strict) {
    csv_set_opts(&parser_, CSV_REPALL_NL | (strict ? CSV_STRICT : 0));
    if (!std::exchange(open_, true)) {
      text_.clear();
      ends_.clear();
    }
    const auto add_cell = [](void* cell, std::size_t size, void* self) {
      auto& row = *static_cast<QuotedRow*>(self);
      row.ends_.push_back(row.text_.append(trimmed({static_cast<const char*>(cell), size})).size());
    };
    const auto end_row = [](int, void* self) { static_cast<QuotedRow*>(self)->open_ = false; };
    return csv_parse(&parser_, line.data(), line.size(), add_cell, end_row, this) == line.size() &&
           csv_parse(&parser_, "\n", 1, add_cell, end_row, this) == 1;
  }

  bool open() const { return open_; }

  void cells_into(std::vector<std::string_view>& cells) const {
    std::size_t begin = 0;
    for (const std::size_t end : ends_) {
      cells.emplace_back(text_.data() + begin, end - begin);
      begin = end;
    }
  }

 private:
  csv_parser parser_{};
  bool open_ = false;
  std::string text_;
  std::vector<std::size_t> ends_;
};

CsvReader::CsvReader(Lines& lines, char separator)
    : lines_(lines), separator_(separator), quoted_(std::make_unique<QuotedRow>(separator)) {}
CsvReader::~CsvReader() = default;

std::span<const std::string_view> CsvReader::next() {
  while (const auto text = lines_.next()) {
    line_ = lines_.number();
    cells_.clear();
    // libcsv takes a byte at a time, and most rows need none of it.
    if (text->find('"') == std::string_view::npos) {
      split_plain(*text);
    } else {
      split_quoted(*text);
    }
    if (std::ranges::all_of(cells_, &std::string_view::empty)) continue;
    if (std::ssize(cells_) > kMostColumns)
      throw Unreadable("{}, line {}: {} columns are over the limit of {}", lines_.name(), line_, cells_.size(),
                       kMostColumns);
    return cells_;
  }
  return {};
}

void CsvReader::split_plain(std::string_view text) {
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator_, begin), text.size());
    cells_.push_back(trimmed(text.substr(begin, end - begin)));
    begin = end + 1;
  }
}

void CsvReader::split_quoted(std::string_view text) {
  quoted_->feed(text, false);
  if (quoted_->open() && !QuotedRow(separator_).feed(text, true)) {
    throw InputError(
        "{}, line {}: a cell has text after its closing quote; put the whole cell in quotes, and write each quote "
        "inside it as \"\"",
        lines_.name(), line_);
  }
  for (Index length = std::ssize(text); quoted_->open();) {
    const auto more = lines_.next();
    length += more ? std::ssize(*more) + 1 : 0;
    if (more && length < kLongestRow && quoted_->feed(*more, true)) continue;
    throw InputError(
        "{}, line {}: a quote opens a cell and is never closed; write a quote inside a quoted cell as \"\"",
        lines_.name(), line_);
  }
  quoted_->cells_into(cells_);
}

std::string csv_cell(std::string_view text) {
  const bool signed_number = text.size() > 1 && text.find_first_of("+-") == 0 &&
                             (plain_number(text.substr(1)) || text.find_first_not_of("0123456789.,", 1) == text.npos);
  std::string cell = fmt::format("{}{}", text.find_first_of("=+-@\t\r") == 0 && !signed_number ? "'" : "", text);
  if (cell.find_first_of(",;\"\r\n") == std::string::npos) return cell;
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

}  // namespace faultsweep
