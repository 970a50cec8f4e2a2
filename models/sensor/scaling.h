#pragma once

#include "models/classifier.h"

namespace faultsweep {

/// The linear map of each feature's training range onto [−1, 1]. A constant feature becomes 0.
class Scaling {
 public:
  Scaling() = default;
  explicit Scaling(View<const double, 2> training);
  explicit Scaling(const State& state);

  /// Values outside the training range follow the same line.
  std::vector<double> operator()(View<const double, 2> features) const;
  Index width() const { return std::ssize(centres_); }
  void save(State& state) const;

 private:
  std::vector<double> centres_;
  std::vector<double> half_ranges_;
};

}  // namespace faultsweep
