#include "models/sensor/scaling.h"

#include "kernels/scalar.h"

namespace faultsweep {

Scaling::Scaling(View<const double, 2> training) {
  const Index features = training.shape[1];
  std::vector<double> least(features, kInfinity<double>);
  std::vector<double> most(features, -kInfinity<double>);
  for (Index row = 0; row < training.shape[0]; ++row) {
    for (Index feature = 0; feature < features; ++feature) {
      least[feature] = std::min(least[feature], training[row][feature]);
      most[feature] = std::max(most[feature], training[row][feature]);
    }
  }
  for (Index feature = 0; feature < features; ++feature) {
    centres_.push_back(most[feature] / 2 + least[feature] / 2);
    half_ranges_.push_back(most[feature] / 2 - least[feature] / 2);
  }
}

Scaling::Scaling(const State& state)
    : centres_(state.at("centres").as<double>()), half_ranges_(state.at("half_ranges").as<double>()) {
  expect(!centres_.empty() && centres_.size() == half_ranges_.size());
}

std::vector<double> Scaling::operator()(View<const double, 2> features) const {
  constexpr double kFarthest = 1e100;  // Sums of these stay finite.
  const Index width = std::ssize(centres_);
  expect(features.shape[0] == 0 || features.shape[1] == width);
  std::vector<double> scaled(features.size());
  for (Index row = 0; row < features.shape[0]; ++row) {
    for (Index feature = 0; feature < width; ++feature) {
      const double value =
          clamped((features[row][feature] - centres_[feature]) / half_ranges_[feature], -kFarthest, kFarthest);
      scaled[row * width + feature] = half_ranges_[feature] > 0 ? value : 0;
    }
  }
  return scaled;
}

void Scaling::save(State& state) const {
  state["centres"] = {{std::ssize(centres_)}, centres_};
  state["half_ranges"] = {{std::ssize(half_ranges_)}, half_ranges_};
}

}  // namespace faultsweep
