#pragma once

#include <string>
#include <vector>

#include "models/metrics.h"

namespace faultsweep {

struct ChartPoint {
  double x;  ///< Under bars or dots, the number of its category.
  double y;
  double spread = kUndefined;
};

struct Series {
  enum Role : std::uint8_t { kMeasured, kPublished, kWinner };

  std::string label;
  std::vector<ChartPoint> points = {};
  Role role = kMeasured;
  /// For published values: the measured series that they stand beside.
  std::size_t beside = 0;
};

struct Chart {
  /// Bars and dots lie on their sides, so that long names stay readable. Under a matrix, each series is a row.
  enum Kind : std::uint8_t { kLines, kScatter, kBars, kDots, kMatrix };

  Kind kind;
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series = {};
  std::vector<std::string> categories = {};
  bool log_x = false;
  bool log_y = false;
};

/// Each chart as an SVG, drawn by gnuplot with `source` under its title. Throws if gnuplot is missing or fails.
std::vector<std::string> draw(const std::vector<Chart>& charts, const std::string& source);

}  // namespace faultsweep
