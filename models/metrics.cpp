#include "models/metrics.h"

#include <cmath>
#include <stdexcept>

#include "kernels/scalar.h"

namespace faultsweep {
namespace {

class Mean {
 public:
  void add(double value) {
    total_ += value;
    ++count_;
  }
  double value() const { return count_ == 0 ? kUndefined : total_ / count_; }

 private:
  double total_ = 0;
  int count_ = 0;
};

double share(Index part, Index whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

std::vector<ClassScores> scores_by_class(const Confusion& confusion) {
  std::vector<ClassScores> all;
  for (int label = 0; label < std::ssize(confusion); ++label) {
    Index actual = 0;
    Index predicted = 0;
    for (std::size_t other = 0; other < confusion.size(); ++other) {
      actual += confusion[label][other];
      predicted += confusion[other][label];
    }
    const Index hits = confusion[label][label];
    if (actual + predicted > 0)
      all.push_back({label, actual, share(hits, predicted), share(hits, actual), share(2 * hits, actual + predicted)});
  }
  return all;
}

Metrics metrics_of(Confusion confusion, int normal) {
  Metrics metrics{.confusion = std::move(confusion)};
  Mean precision;
  Mean recall;
  Mean f1;
  Mean log_recall;
  Mean minority_f1;
  Index rows = 0;
  Index correct = 0;
  for (const ClassScores& scores : scores_by_class(metrics.confusion)) {
    rows += scores.rows;
    correct += metrics.confusion[scores.label][scores.label];
    precision.add(scores.precision);
    recall.add(scores.recall);
    f1.add(scores.f1);
    if (scores.rows > 0) log_recall.add(std::log(scores.recall));
    if (scores.label != normal) minority_f1.add(scores.f1);
  }
  if (rows == 0) return metrics;
  metrics.accuracy = share(correct, rows);
  metrics.macro_precision = precision.value();
  metrics.macro_recall = recall.value();
  metrics.macro_f1 = f1.value();
  metrics.g_mean = std::exp(log_recall.value());
  metrics.minority_f1 = minority_f1.value();
  return metrics;
}

Metrics measure(const Scores& scores, std::span<const int> truth, int normal) {
  if (!std::ranges::all_of(scores.values, [](float score) { return std::isfinite(score); })) {
    throw std::runtime_error("the model diverged: its scores are not finite");
  }
  Confusion confusion(scores.classes, std::vector<Index>(scores.classes));
  for (Index row = 0; row < std::ssize(truth); ++row) ++confusion[truth[row]][scores.label(row)];
  Metrics metrics = metrics_of(std::move(confusion), normal);
  if (truth.empty()) return metrics;
  metrics.loss = class_balanced_mean(truth, scores.classes, [&](Index row) {
    double squares = 0;
    for (Index label = 0; label < scores.classes; ++label)
      squares += std::pow(scores[row][label] - (label == truth[row] ? 1.0 : 0.0), 2);
    return squares;
  });
  return metrics;
}

bool Merit::beats(const Merit& other) const {
  // Means of the same scores, added in another order, may differ in their last bits.
  constexpr double kTie = 1e-12;
  const auto defined = [](double value) { return std::isnan(value) ? -kInfinity<double> : value; };
  if (defined(objective) > defined(other.objective) + kTie) return true;
  if (defined(other.objective) > defined(objective) + kTie) return false;
  return defined(-loss) > defined(-other.loss);
}

}  // namespace faultsweep
