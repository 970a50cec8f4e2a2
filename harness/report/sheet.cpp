#include "harness/report/sheet.h"

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "harness/data/csv.h"
#include "harness/report/escape.h"

namespace faultsweep {
namespace {

template <class Cells, class Text>
std::string joined(const Cells& cells, const char* separator, const Text& text_of) {
  std::string line;
  for (std::size_t column = 0; column < cells.size(); ++column)
    line += (column > 0 ? separator : "") + text_of(cells[column], column);
  return line;
}

std::string exact(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::format("{}", *value) : "";
}

}  // namespace

std::string SheetCell::shown() const {
  if (!number || !std::isfinite(*number)) return text;
  const int decimals = places >= 0    ? places
                       : *number <= 0 ? 0
                                      : std::clamp(2 - static_cast<int>(std::floor(std::log10(*number))), 0, 9);
  return fmt::format("{:.{}f}", *number, decimals) +
         (sd && std::isfinite(*sd) ? fmt::format(" ± {:.{}f}", *sd, decimals) : "");
}

bool Sheet::is_numeric(std::size_t column) const { return !rows.empty() && rows[0][column].number; }

std::string Sheet::html() const {
  const auto cell = [&](const char* tag, const std::string& text, std::size_t column) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag, is_numeric(column) ? " class=number" : "", html_text(text));
  };
  std::string text = fmt::format(
      "<table><caption>{}</caption>\n<tr>{}</tr>\n", html_text(caption),
      joined(header, "", [&](const std::string& name, std::size_t column) { return cell("th", name, column); }));
  for (const auto& row : rows)
    text += "<tr>" + joined(row, "", [&](const SheetCell& value, std::size_t column) {
      return cell("td", value.shown(), column);
    }) + "</tr>\n";
  return text + "</table>";
}

std::string Sheet::csv(const std::string& source) const {
  std::string text = joined(header, ",", [&](const std::string& name, std::size_t column) {
    return csv_cell(name) + (!rows.empty() && rows[0][column].sd ? "," + csv_cell(name + " sd") : "");
  }) + ",source\n";
  for (const auto& row : rows) {
    text += joined(row, ",",
                   [](const SheetCell& cell, std::size_t) {
      return cell.number ? exact(cell.number) + (cell.sd ? "," + exact(cell.sd) : "") : csv_cell(cell.text);
    }) + "," +
            csv_cell(source) + "\n";
  }
  return text;
}

std::string Sheet::markdown(const std::string& source) const {
  std::string text = fmt::format(
      "Table: {}. {}.\n\n| {} |\n|{}|\n", markdown_text(caption), markdown_text(source),
      joined(header, " | ", [](const std::string& name, std::size_t) { return markdown_text(name); }),
      joined(header, "|",
             [&](const std::string&, std::size_t column) { return std::string(is_numeric(column) ? "--:" : "---"); }));
  for (const auto& row : rows)
    text += "| " + joined(row, " | ", [](const SheetCell& cell, std::size_t) { return markdown_text(cell.shown()); }) +
            " |\n";
  return text;
}

std::string Sheet::latex(const std::string& source) const {
  const auto heading = [](const std::string& name, std::size_t) {
    std::string lines;
    std::size_t length = 0;
    for (const char letter : latex_text(name)) {
      const bool wraps = letter == ' ' && length >= 8;
      lines += wraps ? std::string(R"(\\)") : std::string(1, letter);
      length = wraps ? 0 : length + 1;
    }
    return R"(\shortstack{)" + lines + "}";
  };
  constexpr std::size_t kRowsOnPage = 36;
  std::string text;
  for (std::size_t first = 0; first < rows.size(); first += kRowsOnPage) {
    text += fmt::format(
        R"(\begin{{table}}
{}\centering
\caption{{{}{}. {}.}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{}}}
\hline
{} \\
\hline
)",
        first > 0 ? "\\addtocounter{table}{-1}\n" : "", latex_text(caption), first > 0 ? ", continued" : "",
        latex_text(source),
        joined(header, "",
               [&](const std::string&, std::size_t column) { return std::string(is_numeric(column) ? "r" : "l"); }),
        joined(header, " & ", heading));
    for (const auto& row : std::span(rows).subspan(first, std::min(kRowsOnPage, rows.size() - first)))
      text +=
          joined(row, " & ", [](const SheetCell& cell, std::size_t) { return latex_text(cell.shown()); }) + " \\\\\n";
    text += "\\hline\n\\end{tabular}}\n\\end{table}\n";
  }
  const bool latin = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0xC6; });
  return std::string("% Needs \\usepackage{graphicx}, to shrink a table that is wider than the page.\n") +
         (latin ? ""
                : "% Its letters need LuaLaTeX or XeLaTeX, and a font that has them: for Chinese, "
                  "\\usepackage{ctex}.\n") +
         text;
}

}  // namespace faultsweep
