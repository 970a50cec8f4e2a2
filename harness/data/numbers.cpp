#include "harness/data/numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "models/input_error.h"
#include "models/metrics.h"

namespace faultsweep {

namespace {

/// Not finite unless all of `text` is a number. Returning an optional for each cell is slower.
double value_of(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? value : kUndefined;
}

/// Whether these digits are like 12,345,678.
bool in_thousands(std::string_view digits, char mark) {
  if (digits.size() % 4 == 0 || digits[0] == '0') return false;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if ((digits.size() - i) % 4 == 0 ? digits[i] != mark : digits[i] < '0' || digits[i] > '9') return false;
  }
  return true;
}

/// With a sign of any kind, and perhaps in thousands.
double dressed_number(std::string_view cell, char decimal) {
  std::string text;
  for (const std::string_view sign : {"+", "-", "−"}) {
    if (!cell.starts_with(sign)) continue;
    cell.remove_prefix(sign.size());
    text = sign == "+" ? "" : "-";
    break;
  }
  const char grouping = decimal == '.' ? ',' : '.';
  std::string unspaced(cell);
  for (const std::string_view space : {" ", "\u00A0", "\u202F"}) {
    for (std::size_t at = unspaced.find(space); at != std::string::npos; at = unspaced.find(space))
      unspaced.replace(at, space.size(), 1, grouping);
  }
  cell = unspaced;
  const std::size_t whole = std::min(cell.find(decimal), cell.size());
  const std::size_t last_group = cell.rfind(grouping);
  if (cell.starts_with('-') || (last_group != std::string_view::npos &&
                                (last_group > whole || !in_thousands(cell.substr(0, whole), grouping)))) {
    return kUndefined;
  }
  for (const char letter : cell) {
    if (letter != grouping) text += letter == decimal ? '.' : letter;
  }
  return value_of(text);
}

double number(std::string_view cell, char decimal) {
  double value = kUndefined;
  if (decimal == '.') {
    value = value_of(cell);
  } else if (std::array<char, 32> pointed; cell.size() <= pointed.size()) {
    std::ranges::transform(cell, pointed.begin(), [](char letter) {
      return letter == ',' ? '.' : letter == '.' ? ',' : letter;
    });
    value = value_of({pointed.data(), cell.size()});
  }
  return std::isfinite(value) ? value : dressed_number(cell, decimal);
}

/// The cells in order, up to the first that is not a number.
std::vector<double> read_with(const Table& table, std::span<const Index> columns, char decimal) {
  std::vector<double> values;
  values.reserve(table.rows() * columns.size());
  for (Index row = 0; row < table.rows(); ++row) {
    for (const Index column : columns) {
      const double value = number(table.cell(row, column), decimal);
      if (!std::isfinite(value)) return values;
      values.push_back(value);
    }
  }
  return values;
}

}  // namespace

std::optional<double> plain_number(std::string_view text) {
  const double value = value_of(text);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::vector<double> read_numbers(const Table& table, std::span<const Index> columns, Reading& reading,
                                 std::string_view advice) {
  const Index width = std::ssize(columns);
  const Index cells = table.rows() * width;
  const auto text_of = [&](Index cell) { return table.cell(cell / width, columns[cell % width]); };
  const auto place_of = [&](Index cell) { return table.place(cell / width, columns[cell % width]); };
  const auto first_with = [&](char mark) {
    Index cell = table.holds(mark) ? 0 : cells;
    while (cell < cells && text_of(cell).find(mark) == std::string_view::npos) ++cell;
    return cell;
  };

  std::vector<double> values = read_with(table, columns, reading.decimal == "," ? ',' : '.');
  // Where 1.200 is a thousand and more, spreadsheets put semicolons or tabs between cells.
  const char mark = first_with(',') == cells && (table.separator() == ';' || table.separator() == '\t') ? '.' : ',';
  if (const Index marked = reading.decimal.empty() ? first_with(mark) : cells; marked < cells) {
    std::vector<double> with_comma = read_with(table, columns, ',');
    if (std::ssize(values) == cells && std::ssize(with_comma) == cells) {
      throw InputError(R"({}: the {} in {} may mark decimals or thousands; set {}decimal to "," or ".")",
                       place_of(marked), mark == ',' ? "comma" : "point", quote(text_of(marked)), reading.prefix);
    }
    if (with_comma.size() > values.size()) {
      values = std::move(with_comma);
      reading.decimal = ",";
    }
  }
  if (reading.decimal.empty() && first_with('.') < cells) reading.decimal = ".";

  const Index bad = std::ssize(values);
  if (bad == cells) return values;
  const std::string_view text = text_of(bad);
  if (text.empty()) throw InputError("{}: the cell is empty; {}", place_of(bad), advice);
  if (std::isfinite(number(text, '.')) || std::isfinite(number(text, ','))) {
    throw InputError("{}: {} has another decimal mark than the cells before it, or than {}decimal", place_of(bad),
                     quote(text), reading.prefix);
  }
  throw InputError("{}: {} is not a number; {}", place_of(bad), quote(text), advice);
}

}  // namespace faultsweep
