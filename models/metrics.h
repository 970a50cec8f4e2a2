#pragma once

#include <array>
#include <limits>
#include <string_view>

#include "models/rows.h"

namespace faultsweep {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

using Confusion = std::vector<std::vector<Index>>;  ///< [true class][predicted class]

/// Macro means are over the classes that occur in the truth or in the predictions.
struct Metrics {
  double accuracy = kUndefined;
  double macro_precision = kUndefined;
  double macro_recall = kUndefined;
  double macro_f1 = kUndefined;
  /// The geometric mean of the recalls of the classes in the truth.
  double g_mean = kUndefined;
  /// The mean F1 of the classes other than the normal one.
  double minority_f1 = kUndefined;
  /// The class-balanced squared error of the scores. Unlike a training loss, it compares any two models.
  double loss = kUndefined;
  Confusion confusion = {};
};

struct NamedMetric {
  const char* name;
  double Metrics::* field;
};

/// What a sweep can maximise.
constexpr std::array<NamedMetric, 6> kObjectives = {{{"accuracy", &Metrics::accuracy},
                                                     {"macro_precision", &Metrics::macro_precision},
                                                     {"macro_recall", &Metrics::macro_recall},
                                                     {"macro_f1", &Metrics::macro_f1},
                                                     {"g_mean", &Metrics::g_mean},
                                                     {"minority_f1", &Metrics::minority_f1}}};

struct ClassScores {
  int label;
  Index rows;
  double precision;
  double recall;
  double f1;
};

/// For each class that occurs in the truth or in the predictions.
std::vector<ClassScores> scores_by_class(const Confusion& confusion);
/// All but the loss.
Metrics metrics_of(Confusion confusion, int normal);
/// Throws if a score is not finite, which means that training diverged.
Metrics measure(const Scores& scores, std::span<const int> truth, int normal);

/// The mean over classes of the mean of `value(row)` over the class's rows.
template <class Value>
double class_balanced_mean(std::span<const int> truth, Index classes, const Value& value) {
  const std::vector<Index> sizes = class_sizes(truth, classes);
  double total = 0;
  for (Index row = 0; row < std::ssize(truth); ++row) total += value(row) / static_cast<double>(sizes[truth[row]]);
  return total / static_cast<double>(classes - std::ranges::count(sizes, 0));
}

/// How good a result is on validation rows: by its objective, and between equals by its loss.
struct Merit {
  double objective = kUndefined;
  double loss = kUndefined;

  /// An undefined number loses to any other.
  bool beats(const Merit& other) const;
};

}  // namespace faultsweep
