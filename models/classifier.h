#pragma once

#include <any>

#include "kernels/device.h"
#include "models/metrics.h"
#include "models/params.h"
#include "models/shared_work.h"

namespace faultsweep {

constexpr Index kMostClasses = 1000;

/// All that a model may learn from. It holds no test rows.
struct TrainingData {
  LabelledRows train;
  LabelledRows validation;
  std::vector<std::string> class_names;
  std::vector<std::string> feature_names;  ///< Empty for statements.
  int normal = 0;
  double Metrics::* objective = &Metrics::macro_f1;
  std::shared_ptr<SharedWork> shared = std::make_shared<SharedWork>();

  int classes() const { return static_cast<int>(class_names.size()); }
  bool is_text() const { return feature_names.empty(); }
};

struct Budget {
  /// Stop once this share of the epochs or cycles is done.
  double share = 1;
  /// Called often, with the share done. Returning false stops the fit.
  std::function<bool(double)> proceed = [](double) { return true; };
};

/// About all the calls to `fit` so far.
struct FitReport {
  bool finished = false;
  double train_samples_per_s = kUndefined;
  double evaluations_per_s = kUndefined;
  std::map<std::string, double> facts = {};
  /// Learning curves and class sizes.
  std::map<std::string, std::vector<double>> series = {};
  /// What the user should be told.
  std::vector<std::string> notes = {};
};

struct Tensor {
  std::vector<Index> shape;
  std::variant<std::vector<float>, std::vector<double>, std::vector<std::string>> values;

  template <class T>
  const std::vector<T>& as() const {
    return std::get<std::vector<T>>(values);
  }
  bool operator==(const Tensor&) const = default;
};
/// A fitted model on the host, its encoder included.
using State = std::map<std::string, Tensor>;

/// A whole number that a state holds as a double. Throws unless it is from 0 to below `end`.
inline int stored_index(double value, Index end) {
  expect(value >= 0 && value < static_cast<double>(end));
  return static_cast<int>(value);
}
inline void save_classes(Index classes, State& state) {
  state["classes"] = {{}, std::vector{static_cast<double>(classes)}};
}
inline Index classes_in(const State& state) {
  return stored_index(state.at("classes").as<double>().at(0), kMostClasses + 1);
}

struct WeighedWord {
  std::string word;
  double weight;
};

class Classifier {
 public:
  virtual ~Classifier() = default;

  /// Trains until it is finished or the budget ends. Another call, with the same data, continues to the same result
  /// as one uninterrupted call.
  virtual FitReport fit(const TrainingData& data, const Budget& budget) = 0;
  virtual Scores scores(const Rows& rows) = 0;
  virtual State state() = 0;
  /// Becomes the model that `state` was taken from, on any device, and makes itself quick to answer.
  virtual void load(const State& state) = 0;

  /// If its spec `attends`: the words of a statement, each with its share of the attention that the others pay.
  virtual std::vector<WeighedWord> attention(const std::string& /*statement*/) {
    throw std::logic_error("no attention");
  }
  /// If its spec `updates`: goes on learning, from `data.train`. The classes start with those that it knows.
  virtual FitReport update(const TrainingData& /*data*/) { throw std::logic_error("no online step"); }
};

enum class Reads : std::uint8_t { kNumbers, kStatements, kEither };

struct ModelSpec {
  std::string name;
  std::string summary;
  Reads reads = Reads::kNumbers;
  ParamSpecs params;
  std::function<std::unique_ptr<Classifier>(Device&, const Params&, std::uint32_t seed)> make;
  /// Throws InputError where valid parameters do not suit these data.
  std::function<void(const Params&, const TrainingData&)> check = {};
  /// A trial's memory, about.
  std::function<Index(const Params&, const TrainingData&)> bytes;
  /// Optional: sets the defaults that depend on the kind of table or on other parameters, and drops what then has no
  /// effect.
  std::function<void(Params&, const Params& given, bool text)> settle = {};
  /// The parameter that counts its epochs or cycles, if it has one. A shorter fit is the start of a longer one.
  std::string length = {};
  bool attends = false;
  bool updates = false;
  /// A neural model's NetworkFactory, for code that drives the network itself.
  std::any network = {};

  bool takes(bool text) const { return reads != (text ? Reads::kNumbers : Reads::kStatements); }

  /// The values given that it takes, and its defaults for the rest.
  Params resolved(const Params& given, bool text) const {
    Params values = defaults();
    for (const ParamSpec& spec : params) {
      if (given.contains(spec.name)) values[spec.name] = given.at(spec.name);
    }
    if (settle) settle(values, given, text);
    return values;
  }

  Params defaults() const {
    Params values{{"model", name}};
    for (const ParamSpec& spec : params) values[spec.name] = spec.fallback;
    return values;
  }
};

}  // namespace faultsweep
