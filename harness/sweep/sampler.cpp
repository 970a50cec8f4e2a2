#include "harness/sweep/sampler.h"

#include <numeric>

#include "kernels/scalar.h"

namespace faultsweep {
namespace {

bool is_categorical(const Axis& axis) { return !axis.interval && !axis.in_steps; }

Index cell_of(const Axis& axis, double coordinate) {
  return std::min(std::ssize(axis.values) - 1,
                  static_cast<Index>(coordinate * static_cast<double>(axis.values.size())));
}

/// An interval's ends on its own scale. Whole numbers own half a step on each side.
std::pair<double, double> ends_of(const Interval& interval) {
  const double least = interval.least - (interval.whole ? 0.5 : 0);
  const double most = interval.most + (interval.whole ? 0.5 : 0);
  return interval.logarithmic ? std::pair{std::log(least), std::log(most)} : std::pair{least, most};
}

double number_at(const Interval& interval, double coordinate) {
  const auto [low, high] = ends_of(interval);
  const double value =
      interval.logarithmic ? std::exp(std::lerp(low, high, coordinate)) : std::lerp(low, high, coordinate);
  // Four digits of the interval's width read well, and are the same whichever C library took the exponential.
  const int finer = interval.logarithmic || value == 0
                        ? 0
                        : static_cast<int>(clamped(std::log10(std::abs(value) / (high - low)), 0.0, 8.0));
  const double rounded =
      interval.whole ? std::round(value) : std::strtod(fmt::format("{:.{}g}", value, 4 + finer).c_str(), nullptr);
  return std::clamp(rounded, interval.least, interval.most);
}

}  // namespace

/// A kernel on each point, over all the axes at once, and one more that is uniform.
class Sampler::Density {
 public:
  Density(const std::vector<const Axis*>& axes, std::span<const Point> points)
      : axes_(axes), points_(points), widths_(points.size(), Point(axes.size())) {
    // A kernel reaches its farther neighbour on each axis, and narrows as points gather.
    const double narrowest = 1 / std::min(100.0, 2 + static_cast<double>(points.size()));
    std::vector<std::size_t> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(points[i][axis], i); });
      for (std::size_t i = 0; i < order.size(); ++i) {
        const auto gap = [&](std::size_t other) {
          return std::abs(points[order[other]][axis] - points[order[i]][axis]);
        };
        widths_[order[i]][axis] = std::max({narrowest, gap(i > 0 ? i - 1 : i), gap(i + 1 < order.size() ? i + 1 : i)});
      }
    }
  }

  Point draw(RandomStream& stream) const {
    const auto kernel = static_cast<std::size_t>(stream.below(std::ssize(points_) + 1));
    Point point(axes_.size());
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      point[axis] = stream.uniform();
      if (kernel == points_.size()) continue;
      if (is_categorical(*axes_[axis])) {
        if (!stream.chance(straying())) point[axis] = points_[kernel][axis];
        continue;
      }
      do {
        point[axis] = stream.normal(points_[kernel][axis], widths_[kernel][axis]);
      } while (point[axis] < 0 || point[axis] > 1);
    }
    return point;
  }

  double at(const Point& point) const {
    double total = 1;
    for (std::size_t kernel = 0; kernel < points_.size(); ++kernel) {
      double product = 1;
      for (std::size_t axis = 0; axis < point.size(); ++axis) product *= along(kernel, axis, point[axis]);
      total += product;
    }
    return total / static_cast<double>(points_.size() + 1);
  }

 private:
  /// The chance that a kernel draws a category afresh.
  double straying() const { return 2 / (2 + static_cast<double>(points_.size())); }

  double along(std::size_t kernel, std::size_t axis, double coordinate) const {
    const double centre = points_[kernel][axis];
    if (is_categorical(*axes_[axis]))
      return straying() +
             (coordinate == centre ? (1 - straying()) * static_cast<double>(axes_[axis]->values.size()) : 0);
    const double scale = widths_[kernel][axis] * std::numbers::sqrt2;
    const double inside = (std::erf((1 - centre) / scale) + std::erf(centre / scale)) / 2;
    return std::exp(-std::pow((coordinate - centre) / scale, 2)) * std::numbers::inv_sqrtpi / (scale * inside);
  }

  const std::vector<const Axis*>& axes_;
  std::span<const Point> points_;
  std::vector<Point> widths_;
};

double Sampler::snapped(std::size_t axis, double coordinate) const {
  const Axis& along = *axes_[axis];
  if (!along.interval)
    return (static_cast<double>(cell_of(along, coordinate)) + 0.5) / static_cast<double>(along.values.size());
  if (!along.interval->whole) return coordinate;
  const auto [low, high] = ends_of(*along.interval);
  const double number = number_at(*along.interval, coordinate);
  return ((along.interval->logarithmic ? std::log(number) : number) - low) / (high - low);
}

Sampler::Point Sampler::at_random() {
  Point point(axes_.size());
  for (std::size_t axis = 0; axis < point.size(); ++axis) point[axis] = snapped(axis, stream_.uniform());
  return point;
}

std::vector<Sampler::Point> Sampler::promising(std::span<const Point> ranked) {
  constexpr int kCandidates = 24;
  const auto best = static_cast<std::size_t>(std::min<Index>(25, ceil_div(std::ssize(ranked), 10)));
  const Density good(axes_, ranked.first(best));
  const Density rest(axes_, ranked.subspan(best));
  std::multimap<double, Point, std::greater<>> by_promise;
  for (int candidate = 0; candidate < kCandidates; ++candidate) {
    Point point = good.draw(stream_);
    for (std::size_t axis = 0; axis < point.size(); ++axis) point[axis] = snapped(axis, point[axis]);
    by_promise.emplace(good.at(point) / rest.at(point), point);
  }
  std::vector<Point> candidates;
  candidates.reserve(kCandidates);
  for (auto& [promise, point] : by_promise) candidates.push_back(std::move(point));
  return candidates;
}

Params Sampler::params_at(const Point& point) const {
  Params params;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = *axes_[i];
    if (axis.interval) {
      const double number = number_at(*axis.interval, point[i]);
      params[axis.name] = axis.interval->whole ? Value(static_cast<Index>(number)) : Value(number);
    } else {
      params[axis.name] = axis.values[cell_of(axis, point[i])];
    }
  }
  return params;
}

}  // namespace faultsweep
