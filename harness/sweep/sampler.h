#pragma once

#include <span>

#include "harness/sweep/sweep.h"
#include "kernels/random_stream.h"

namespace faultsweep {

/// Draws points of a search space: at random, or by the tree-structured Parzen estimator (Bergstra et al., 2011).
class Sampler {
 public:
  /// A coordinate from 0 to 1 for each axis.
  using Point = std::vector<double>;

  Sampler(std::vector<const Axis*> axes, std::uint32_t seed)
      : axes_(std::move(axes)), stream_({seed, Purpose::kSearch}) {}

  Point at_random();
  /// Candidates, with first the one most likely to lie among the good points and not among the rest.
  /// `ranked` are the points tried so far, best first.
  std::vector<Point> promising(std::span<const Point> ranked);
  Params params_at(const Point& point) const;

 private:
  class Density;
  /// The middle of the cell that holds a coordinate, on an axis of separate values.
  double snapped(std::size_t axis, double coordinate) const;

  std::vector<const Axis*> axes_;
  RandomStream stream_;
};

}  // namespace faultsweep
