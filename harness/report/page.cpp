#include "harness/report/page.h"

#include <cmath>
#include <fstream>

#include "harness/files.h"
#include "harness/report/escape.h"

namespace faultsweep {
namespace {

/// Lists the files of the last report, so that a new one removes only those.
constexpr const char* kManifest = ".report-files";

constexpr const char* kStyle =
    R"(body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc } p { margin: .3rem 0 } nav a, .files a { margin-right: .8rem }
.warning { border-left: 4px solid #D55E00; background: #fdf3ec; padding: .4rem .8rem; margin: .6rem 0 }
figure, .sheet { margin: 1.4rem 0 .2rem } svg { max-width: 100%; height: auto } .sheet { overflow: auto; max-height: 42rem }
table { border-collapse: collapse; font-size: 14px } caption { text-align: left; font-weight: 600; white-space: nowrap }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #e2e2e2; text-align: left } th { position: sticky; top: 0; background: #f3f3f3 }
.number { text-align: right; font-variant-numeric: tabular-nums } td.number { white-space: nowrap } .files { font-size: 13px })";

void replace_files(const std::filesystem::path& folder, const std::vector<std::pair<std::string, std::string>>& files) {
  std::set<std::string> stale;
  std::ifstream manifest(folder / kManifest);
  for (std::string name; std::getline(manifest, name);) stale.insert(name);
  std::string listed;
  for (const auto& [name, contents] : files) {
    write_file(folder / name, contents);
    stale.erase(name);
    listed += name + '\n';
  }
  for (const char* inner : {"figures", "tables"}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder / inner)) {
      if (stale.contains(inner / entry.path().filename())) std::filesystem::remove(entry);
    }
  }
  write_file(folder / kManifest, listed);
}

}  // namespace

std::string Page::file_name(const std::string& folder, const std::string& name) {
  std::string plain = name;
  for (char& byte : plain)
    byte = std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '-' || (byte & 0x80) != 0 ? byte : '_';
  std::string file = folder + "/" + plain;
  for (int copy = 2; !taken_.insert(file).second; ++copy) file = fmt::format("{}/{}-{}", folder, plain, copy);
  return file;
}

bool Page::wrote(const std::filesystem::path& folder) { return std::filesystem::exists(folder / kManifest); }

void Page::section(const std::string& heading) {
  parts_.emplace_back(fmt::format("<h2 id=s{}>{}</h2>", headings_.size(), html_text(heading)));
  headings_.push_back(heading);
}

void Page::say(const std::string& text) { parts_.emplace_back("<p>" + html_text(text) + "</p>"); }
void Page::warn(const std::string& text) { parts_.emplace_back("<p class=warning>" + html_text(text) + "</p>"); }

void Page::add(const std::string& name, Chart chart) {
  bool measured = false;
  for (Series& series : chart.series) {
    std::erase_if(series.points, [&](const ChartPoint& point) {
      return !std::isfinite(point.x + point.y) || (chart.log_x && point.x <= 0) || (chart.log_y && point.y <= 0);
    });
    measured |= series.role == Series::kMeasured && !series.points.empty();
    if (series.points.empty()) series.label.clear();
  }
  if (!measured) return;
  const auto place = [](const ChartPoint& point) { return std::pair(point.x, point.y); };
  for (auto series = chart.series.begin(); series != chart.series.end() && chart.kind == Chart::kLines; ++series) {
    const auto twin = std::find_if(series + 1, chart.series.end(), [&](const Series& other) {
      return other.role == Series::kMeasured && !other.points.empty() &&
             std::ranges::equal(series->points, other.points, {}, place, place);
    });
    if (twin != chart.series.end()) series->label += " (under " + twin->label + ")";
  }
  parts_.emplace_back(charts_.size());
  charts_.push_back(std::move(chart));
  chart_files_.push_back(file_name("figures", name) + ".svg");
}

void Page::add(const std::string& name, const Sheet& sheet) {
  if (sheet.rows.empty()) return;
  const std::string file = file_name("tables", name);
  table_files_.insert(table_files_.end(), {{file + ".csv", sheet.csv(source_)},
                                           {file + ".md", sheet.markdown(source_)},
                                           {file + ".tex", sheet.latex(source_)}});
  parts_.emplace_back(fmt::format(
      R"(<div class=sheet>{0}</div><p class=files><a href="{1}.csv">CSV</a><a href="{1}.md">Markdown</a><a href="{1}.tex">LaTeX</a></p>)",
      sheet.html(), file));
}

void Page::write(const std::filesystem::path& folder) const {
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport content=\"width=device-width\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n<nav>",
      html_text(title_), kStyle);
  for (std::size_t i = 0; i < headings_.size(); ++i)
    html += fmt::format("<a href=\"#s{}\">{}</a> ", i, html_text(headings_[i].substr(0, headings_[i].find(": "))));
  html += "</nav>\n";
  std::vector<std::string> figures;
  try {
    figures = draw(charts_, source_);
  } catch (const std::exception& error) {
    fmt::print(stderr, "note: no figures were drawn, because {}\n", error.what());
    html += fmt::format("<p class=warning>No new figures were drawn, because {}</p>\n", html_text(error.what()));
  }
  // Figures that were drawn before still hold if no table has changed.
  const auto unchanged = [&](const auto& file) {
    return std::filesystem::exists(folder / file.first) && read_file(folder / file.first, SIZE_MAX) == file.second;
  };
  if (figures.empty() && std::ranges::all_of(table_files_, unchanged)) {
    for (std::size_t chart = 0; chart < charts_.size() && std::filesystem::exists(folder / chart_files_[chart]);
         ++chart)
      figures.push_back(read_file(folder / chart_files_[chart], SIZE_MAX));
  }
  auto files = table_files_;
  for (const auto& part : parts_) {
    if (const auto* text = std::get_if<std::string>(&part)) {
      html += *text + '\n';
    } else if (const std::size_t chart = std::get<std::size_t>(part); chart < figures.size()) {
      html += fmt::format("<figure>{}</figure><p class=files><a href=\"{}\">SVG</a></p>\n", figures[chart],
                          chart_files_[chart]);
      files.emplace_back(chart_files_[chart], figures[chart]);
    }
  }
  files.emplace_back("report.html", html + "</html>\n");
  for (const char* inner : {"figures", "tables"}) std::filesystem::create_directories(folder / inner);
  replace_files(folder, files);
}

}  // namespace faultsweep
