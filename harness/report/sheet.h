#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/metrics.h"

namespace faultsweep {

/// Text, or a number with perhaps its deviation.
struct SheetCell {
  SheetCell(std::string words) : text(std::move(words)) {}
  SheetCell(const char* words) : text(words) {}
  /// Negative `decimals` mean three significant digits.
  SheetCell(double value, int decimals, std::optional<double> deviation = {})
      : number(value), sd(deviation), places(decimals) {}

  std::string shown() const;

  std::string text;
  std::optional<double> number;
  std::optional<double> sd;
  int places = 0;
};

/// A table of a report, in each of its forms.
struct Sheet {
  std::string caption;
  std::vector<std::string> header;
  std::vector<std::vector<SheetCell>> rows = {};

  std::string html() const;
  /// Each names `source`, so that it can stand alone.
  std::string csv(const std::string& source) const;
  std::string markdown(const std::string& source) const;
  std::string latex(const std::string& source) const;

 private:
  bool is_numeric(std::size_t column) const;
};

}  // namespace faultsweep
