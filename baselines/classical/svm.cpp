// LIBLINEAR and LIBSVM as classifiers.
#include <linear.h>

#include <cmath>
#include <mutex>

#include "baselines/classical/rbf_training.h"
#include "baselines/classical/svm_common.h"
#include "baselines/models.h"
#include "models/sensor/resampling.h"

namespace faultsweep {
namespace {

/// One against the rest, on the squared hinge loss.
class LinearSvm final : public FeatureClassifier {
  using FeatureClassifier::FeatureClassifier;

  State learn(const EncodedRows& training) override {
    static std::once_flag once;
    std::call_once(once, [] { set_print_string_function([](const char*) {}); });
    const int columns = static_cast<int>(width()) + 1;
    Nodes<feature_node> nodes(training.rows, columns);
    std::vector<double> weights(columns * classes);
    const std::vector<Index> sizes = class_sizes(training.labels, classes);
    open_cpu(device.threads)->in_parts(classes, 1, [&](Device&, Range labels) {
      const Index label = labels.begin;
      weights[width() * classes + label] = -1e3;  // A class without training rows is never the answer.
      if (sizes[label] == 0) return;
      std::vector<double> targets;
      targets.reserve(training.labels.size());
      for (const int truth : training.labels) targets.push_back(truth == label ? 1 : -1);
      const problem rows{static_cast<int>(targets.size()), columns, targets.data(), nodes.rows.data(), 1};
      parameter settings{};
      settings.solver_type = L2R_L2LOSS_SVC;  // The dual solvers call the global rand().
      settings.eps = 0.01;
      settings.C = params.real("svm_c");
      model* fitted = train(&rows, &settings);
      for (int column = 0; column < columns; ++column)
        weights[column * classes + label] = fitted->label[0] * fitted->w[column];
      free_and_destroy_model(&fitted);
    });
    return {{"weights", {{columns, classes}, std::move(weights)}}};
  }

  void use(const State& learned) override {
    weights_ = view_of(learned.at("weights").as<double>(), width() + 1, classes);
  }

  void score(const SparseRows& rows, Out<2> out) const override {
    for (Index row = 0; row < rows.size(); ++row) {
      for (Index label = 0; label < classes; ++label) {
        double decision = weights_[width()][label];
        for (const Entry& entry : rows[row]) decision += entry.value * weights_[entry.index][label];
        out[row][label] = score_of(decision);
      }
    }
  }

  View<const double, 2> weights_;  ///< [feature and then the bias, class]
};

class RbfSvm final : public FeatureClassifier {
  using FeatureClassifier::FeatureClassifier;

  RbfShape shape() const { return {width(), classes, 1 / (2 * std::pow(params.real("rbf_sigma"), 2))}; }

  State learn(const EncodedRows& training) override {
    return train_rbf(*open_cpu(device.threads), training.rows, training.labels, {shape(), params.real("svm_c")});
  }
  void use(const State& learned) override { machine_ = RbfMachine(learned, shape()); }
  void score(const SparseRows& rows, Out<2> out) const override { machine_.score(rows, out); }

  RbfMachine machine_;
};

}  // namespace

ModelSpec svm_model_spec() {
  return feature_model(
      {.name = "svm",
       .summary = "A support vector machine on TF-IDF or scaled features (LIBLINEAR, LIBSVM)",
       .params = {choice_param("kernel", {"rbf", "linear"}, "For statements the default is linear"),
                  real_param("svm_c", 21, 1e-6, 1e9,
                             "The cost of a row inside the margin; with a linear kernel the default is 1"),
                  real_param("rbf_sigma", 0.8, 1e-6, 1e6, "The kernel is exp(-|x - y|^2 / (2 sigma^2))")},
       .make = [](Device& device, const Params& params, std::uint32_t seed) -> std::unique_ptr<Classifier> {
    if (params.text("kernel") == "linear") return std::make_unique<LinearSvm>(device, params, seed);
    return std::make_unique<RbfSvm>(device, params, seed);
  },
       .bytes =
           [](const Params& params, const TrainingData& data) {
    const Index rows = data.is_text() ? data.train.size() : most_prepared_rows(params, data);
    return params.text("kernel") == "rbf" ? rbf_training_bytes(rows) : 0;
  },
       .settle = [](Params& params, const Params& given, bool text) {
    if (text && !given.contains("kernel")) params["kernel"] = std::string("linear");
    if (params.text("kernel") != "linear") return;
    if (!given.contains("svm_c")) params["svm_c"] = 1.0;
    params.erase("rbf_sigma");
  }});
}

}  // namespace faultsweep
