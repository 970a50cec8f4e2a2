#pragma once

#include <filesystem>
#include <set>
#include <variant>

#include "harness/report/chart.h"
#include "harness/report/sheet.h"

namespace faultsweep {

/// A report as it is put together: report.html, with each of its figures and tables also as files. All text is plain.
class Page {
 public:
  /// `source` says where the numbers come from, on every figure and table.
  Page(std::string title, std::string source) : title_(std::move(title)), source_(std::move(source)) {}

  void section(const std::string& heading);
  void say(const std::string& text);
  void warn(const std::string& text);
  /// `name` gives the files theirs. Points that are not finite are left out, and so is a chart without any others.
  void add(const std::string& name, Chart chart);
  void add(const std::string& name, const Sheet& sheet);

  /// Replaces the report in a folder. If the figures cannot be drawn it says why, and writes the rest.
  void write(const std::filesystem::path& folder) const;

  static bool wrote(const std::filesystem::path& folder);

 private:
  std::string file_name(const std::string& folder, const std::string& name);

  std::string title_;
  std::string source_;
  std::vector<std::string> headings_;
  /// HTML, or the number of a chart.
  std::vector<std::variant<std::string, std::size_t>> parts_;
  std::vector<Chart> charts_;
  std::vector<std::string> chart_files_;
  std::vector<std::pair<std::string, std::string>> table_files_;
  std::set<std::string> taken_;
};

}  // namespace faultsweep
