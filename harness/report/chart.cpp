#include "harness/report/chart.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/process.h"
#include "harness/report/escape.h"

namespace faultsweep {
namespace {

/// Okabe and Ito's colours, which colour-blind readers can tell apart. Each series has a shape of its own as well.
constexpr std::array kColours = {"#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#666666"};
constexpr std::array kShapes = {7, 5, 9, 11, 15, 13, 4, 8};

/// gnuplot reads markup, formats and shell commands in its strings, so it never sees ours. It lays out stand-ins of
/// the same width, and the text takes their places in the SVG.
class StandIns {
 public:
  std::string operator()(const std::string& text, std::size_t most = 96) {
    if (text.empty()) return "''";
    const std::string shown = shortened(text, most);
    const std::string stand_in = fmt::format("{:x<{}}", fmt::format("~{}~", texts_.size()), display_width(shown));
    texts_.push_back(html_text(shown));
    return "'" + stand_in + "'";
  }

  std::string restored(std::string_view svg) const {
    std::string whole;
    for (std::size_t at = svg.find('~'); at != std::string_view::npos; at = svg.find('~')) {
      whole.append(svg.substr(0, at)).append(texts_.at(std::strtoul(&svg[at + 1], nullptr, 10)));
      svg.remove_prefix(svg.find_first_not_of('x', svg.find('~', at + 1) + 1));
    }
    return whole.append(svg);
  }

 private:
  std::vector<std::string> texts_;
};

int pixels_of(const std::string& text) {
  const auto count = [&](std::string_view letters) {
    return std::ranges::count_if(text, [&](char letter) { return letters.find(letter) != std::string_view::npos; });
  };
  return static_cast<int>(7 * display_width(text) + 2 * count("ABCDEFGHKMNOPQRSUVWXYZ&#") + 3 * count("MWmw@%"));
}

int widest(const std::vector<std::string>& texts, std::size_t most) {
  int width = 0;
  for (const std::string& text : texts) width = std::max(width, pixels_of(shortened(text, most)));
  return width;
}

class Script {
 public:
  Script(const Chart& chart, const std::string& source, StandIns& text) : chart_(chart), text_(text) {
    for (const Series& series : chart.series) {
      measured_ += series.role == Series::kMeasured ? 1 : 0;
      if (!series.label.empty() && chart.kind != Chart::kMatrix) legend_.push_back(series.label);
    }
    frame(source);
    if (chart.kind == Chart::kMatrix) {
      matrix();
    } else {
      axes();
      for (std::size_t index = 0; index < chart.series.size(); ++index) plot(index);
    }
    add("plot {}\nunset output", fmt::join(plots_, ", "));
  }
  const std::string& text() const { return script_; }

 private:
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    script_ += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }
  bool sideways() const { return chart_.kind == Chart::kBars || chart_.kind == Chart::kDots; }
  /// Long enough to tell the categories apart, within reason.
  std::size_t longest_name() const {
    const auto distinct = [&](std::size_t most) {
      std::set<std::string> names;
      for (const std::string& name : chart_.categories) names.insert(shortened(name, most));
      return names.size();
    };
    std::size_t most = chart_.kind == Chart::kMatrix ? 28 : 64;
    while (most < 200 && distinct(most) < distinct(200)) most += 12;
    return most;
  }

  /// Margins in pixels, from the text that has to fit in them.
  void frame(const std::string& source) {
    const bool is_matrix = chart_.kind == Chart::kMatrix;
    const int rows = static_cast<int>(chart_.categories.size());
    const int names = widest(chart_.categories, longest_name());
    const int side = std::max(280, 26 * rows);
    const int left = sideways() ? 24 + names : is_matrix ? 50 + names : 92;
    const int right = is_matrix ? 120 : legend_.empty() ? 36 : 84 + widest(legend_, 96);
    const int bottom = is_matrix ? 50 + names : rows > 0 && !sideways() ? 66 + names * 3 / 4 : 66;
    const int tall = sideways()  ? rows * (chart_.kind == Chart::kBars ? 12 + 12 * measured_ : 22) + 8
                     : is_matrix ? side
                                 : 320;
    const int height = 62 + std::max({tall, 70, 19 * static_cast<int>(legend_.size())}) + bottom;
    const int width = std::max(
        {left + (is_matrix ? side : 480) + right, 32 + widest({chart_.title}, 96) * 8 / 7, 32 + widest({source}, 96)});
    const auto across = [&](int pixels) { return static_cast<double>(pixels) / width; };
    const auto up = [&](int pixels) { return static_cast<double>(pixels) / height; };
    add("reset\nset encoding utf8\nset terminal svg size {},{} fixed noenhanced font 'Arial,12' background "
        "'white'\nset output",
        width, height);
    add("set margins at screen {}, at screen {}, at screen {}, at screen {}", across(left),
        across(is_matrix ? left + side : width - right), up(bottom), 1 - up(62));
    add("set label {} at screen {}, {} font ',15'", text_(chart_.title), across(14), 1 - up(20));
    add("set label {} at screen {}, {} textcolor '#555555'", text_(source), across(14), 1 - up(40));
    const int middle = is_matrix ? left + side / 2 : (left + width - right) / 2;
    add("set label {} at screen {}, {} center", text_(sideways() ? chart_.y_label : chart_.x_label), across(middle),
        up(16));
    if (!sideways()) add("set label {} at screen {}, graph 0.5 center rotate by 90", text_(chart_.y_label), across(16));
    add("set key at screen {}, {} left top Left reverse samplen 2\nset tics out nomirror", across(width - right + 12),
        1 - up(62));
  }

  std::string category_tics() {
    std::vector<std::string> tics;
    tics.reserve(chart_.categories.size());
    const std::size_t most = longest_name();
    for (const std::string& name : chart_.categories)
      tics.push_back(fmt::format("{} {}", text_(name, most), tics.size()));
    return fmt::format("({})", fmt::join(tics, ", "));
  }

  /// With a little room round the values, and some width even if they are all equal.
  void range(char axis, const std::set<double>& values, bool logarithmic, bool from_zero) {
    const double least = *values.begin();
    const double most = *values.rbegin();
    const double room = most > least ? (most - least) / 20 : std::max(0.01, std::abs(most) / 10);
    // Within one decade a logarithmic axis might get no numbers.
    if (logarithmic && most >= 10 * least)
      return add("set logscale {0}\nset {0}range [{1}:{2}]\nset format {0} '{3}'", axis, least / 1.5, most * 1.5,
                 least >= 1.5 && most > 1e4 ? "%.0s%c" : "%g");
    add("set {}range [{}:{}]", axis, from_zero ? 0 : least - room, most + room);
  }

  void axes() {
    std::set<double> xs;
    std::set<double> ys;
    for (const Series& series : chart_.series) {
      for (const ChartPoint& point : series.points) {
        xs.insert(point.x);
        ys.insert({point.y - spread_of(point), point.y + spread_of(point)});
      }
    }
    // gnuplot blanks the middle of an error bar with a disc, and librsvg refuses one of no size.
    add("set border 3\nset grid {} linecolor '#dddddd' linetype 1\nset errorbars 0.6\nset pointintervalbox 0.01",
        sideways() ? "xtics" : "ytics");
    range(sideways() ? 'x' : 'y', ys, chart_.log_y, chart_.kind == Chart::kBars);
    if (sideways())
      return add("set yrange [{}:-0.6]\nset ytics scale 0 {}", static_cast<double>(chart_.categories.size()) - 0.4,
                 category_tics());
    range('x', xs, chart_.log_x, false);
    if (!chart_.categories.empty()) return add("set xtics rotate by 45 right {}", category_tics());
    const bool whole = std::ranges::all_of(xs, [](double x) { return x == std::floor(x); });
    if (chart_.kind == Chart::kLines && xs.size() <= 8 && (whole || chart_.log_x))
      add("set xtics ({})\nunset mxtics", fmt::join(xs, ", "));
  }

  double spread_of(const ChartPoint& point) const {
    return std::isfinite(point.spread) && !chart_.log_y ? point.spread : 0;
  }

  void plot(std::size_t index) {
    const Series& series = chart_.series[index];
    if (series.points.empty()) return;
    const std::size_t place = series.role == Series::kMeasured ? index : series.beside;
    const double thickness = 0.76 / measured_;
    const double offset = chart_.kind == Chart::kBars ? (static_cast<double>(place) + 0.5) * thickness - 0.38 : 0;
    add("$d{} << END", index);
    for (const ChartPoint& point : series.points) add("{} {} {}", point.x + offset, point.y, spread_of(point));
    add("END");
    const std::string data = fmt::format("$d{} using {}", index, sideways() ? "2:1" : "1:2");
    const std::string colour = fmt::format("linecolor '{}'", kColours[place % kColours.size()]);
    const std::string title = "title " + text_(series.label);
    if (series.role == Series::kWinner) {
      plots_.push_back(
          fmt::format("{} with points pointtype 6 pointsize 2 linewidth 1.5 linecolor 'black' {}", data, title));
    } else if (series.role == Series::kPublished) {
      plots_.push_back(fmt::format("{} with points pointtype 12 pointsize 1.1 linewidth 2 {} {}", data,
                                   sideways() ? "linecolor 'black'" : colour, title));
    } else if (chart_.kind == Chart::kBars) {
      plots_.push_back(fmt::format("{0}:(0):2:($1-{1}):($1+{1}) with boxxyerror fillstyle solid {4} noborder {2} {3}",
                                   data, 0.46 * thickness, colour, title, index < kColours.size() ? 0.85 : 0.35));
      plots_.push_back(
          fmt::format("$d{} using ($3>0?$2:NaN):1:3 with xerrorbars pointtype -1 linecolor '#333333' notitle", index));
    } else {
      const bool joined = chart_.kind == Chart::kLines;
      const bool crowded = series.points.size() > 15;
      if (joined)
        plots_.push_back(fmt::format(
            "$d{} using 1:($3>0?$2:NaN):3 with yerrorbars pointtype -1 linewidth 0.7 {} notitle", index, colour));
      plots_.push_back(fmt::format(
          "{} with {} pointtype {} pointsize {} {} {}", data,
          joined ? fmt::format("linespoints linewidth 1.8 dashtype {}", 1 + index / kColours.size()) : "points",
          kShapes[index % kShapes.size()], crowded ? 0.5 : 0.7, colour, title));
    }
  }

  /// Cells are shaded by their share of the row, and show their counts.
  void matrix() {
    add("$d << END");
    for (std::size_t row = 0; row < chart_.series.size(); ++row) {
      double total = 0;
      for (const ChartPoint& cell : chart_.series[row].points) total += cell.y;
      for (const ChartPoint& cell : chart_.series[row].points) add("{} {} {} {}", cell.x, row, cell.y / total, cell.y);
    }
    const double end = static_cast<double>(chart_.categories.size()) - 0.5;
    add("END\nset xrange [-0.5:{0}]\nset yrange [{0}:-0.5]\nset xtics scale 0 rotate by 90 right {1}\nset ytics scale "
        "0 {1}",
        end, category_tics());
    add("set palette defined (0 '#eaf3fa', 1 '#08457e') maxcolors 10\nset cbrange [0:1]\nset cbtics 0.2\nset cblabel "
        "'share of the true class'\nunset key");
    add("set grid xtics ytics back linecolor '#eeeeee' linetype 1");
    plots_ = {"$d using 1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid noborder linecolor palette",
              "$d using 1:2:(sprintf('%d', $4)):($3>=0.5?0xffffff:0) with labels font ',10' textcolor rgb variable"};
  }

  const Chart& chart_;
  StandIns& text_;
  int measured_ = 0;
  std::vector<std::string> legend_;
  std::string script_;
  std::vector<std::string> plots_;
};

}  // namespace

std::vector<std::string> draw(const std::vector<Chart>& charts, const std::string& source) {
  if (charts.empty()) return {};
  StandIns text;
  std::string script;
  for (const Chart& chart : charts) script += Script(chart, source, text).text();
  const auto drawn = run_program({"gnuplot", "--default-settings", "/dev/stdin"}, script);
  if (!drawn)
    throw std::runtime_error(
        "gnuplot is not installed; install it (on Debian, gnuplot-nox) and run `faultsweep report`");
  std::vector<std::string> figures;
  constexpr std::string_view kEnd = "</svg>";
  for (std::string_view left = drawn->output; left.find(kEnd) != std::string_view::npos;) {
    const std::size_t end = left.find(kEnd) + kEnd.size();
    figures.push_back(text.restored(left.substr(0, end).substr(left.find("<svg"))) + '\n');
    left.remove_prefix(end);
  }
  if (drawn->status != 0 || figures.size() != charts.size())
    throw std::runtime_error("gnuplot failed: " + drawn->errors.substr(0, 600));
  return figures;
}

}  // namespace faultsweep
