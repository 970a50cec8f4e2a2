// LIBLINEAR and LIBSVM as classifiers. Both number features from 1 and end a row with −1.
#include <libsvm/svm.h>
#include <linear.h>

#include <cmath>
#include <mutex>
#include <numeric>

#include "baselines/classical/features.h"
#include "baselines/classical/rbf_kernel.h"
#include "baselines/models.h"
#include "kernels/buffer.h"
#include "kernels/scalar.h"

namespace faultsweep {
namespace {

constexpr Index kKernelCacheMegabytes = 200;
/// Up to so many rows the whole kernel is computed beforehand, at 16 bytes a pair.
constexpr Index kMostPrecomputed = 3200;

/// Rows in the form that either library reads.
template <class Node>
struct Nodes {
  /// `bias` is the number of a last feature that is always 1, or 0 for none.
  explicit Nodes(const SparseRows& sparse, int bias = 0) {
    all.reserve(sparse.entries.size() + 2 * sparse.size());
    for (Index row = 0; row < sparse.size(); ++row) {
      rows.push_back(all.data() + all.size());
      for (const Entry& entry : sparse[row]) all.push_back({entry.index + 1, entry.value});
      if (bias > 0) all.push_back({bias, 1});
      all.push_back({-1, 0});
    }
  }
  Nodes(const Nodes&) = delete;

  std::vector<Node> all;
  std::vector<Node*> rows;
};

void silence_libraries() {
  static std::once_flag once;
  std::call_once(once, [] {
    set_print_string_function([](const char*) {});
    svm_set_print_string_function([](const char*) {});
  });
}

/// The margins are at ±1, and so at scores of 0 and 1.
float score_of(double decision) { return static_cast<float>((clamped(decision, -1e30, 1e30) + 1) / 2); }

/// One against the rest, on the squared hinge loss.
class LinearSvm final : public FeatureClassifier {
  using FeatureClassifier::FeatureClassifier;

  State learn(const EncodedRows& training) override {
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

/// One against one. A class's score is its worst decision against another, so one that beats all the others wins.
class RbfSvm final : public FeatureClassifier {
  using FeatureClassifier::FeatureClassifier;

  double gamma() const { return 1 / (2 * std::pow(params.real("rbf_sigma"), 2)); }

  /// Points each of `rows` at its number and then its kernel values, which is how LIBSVM takes them.
  void precompute(const SparseRows& sparse, Device& cpu, Buffer<svm_node>& memory, std::vector<svm_node*>& rows) const {
    const RbfKernel kernel(sparse, width(), gamma());
    const int count = static_cast<int>(sparse.size());
    const View<svm_node, 2> table = memory.shaped(count, count + 2);
    cpu.in_parts(count, 64, [&](Device&, Range part) {
      std::vector<double> values(count);
      for (Index row = part.begin; row < part.end; ++row) {
        kernel.against(sparse[row], values.data());
        rows[row] = table[row].data;
        rows[row][0] = {0, static_cast<double>(row + 1)};
        for (int other = 0; other < count; ++other) rows[row][other + 1] = {other + 1, values[other]};
        rows[row][count + 1] = {-1, 0};
      }
    });
  }

  State learn(const EncodedRows& training) override {
    Nodes<svm_node> nodes(training.rows);
    const auto cpu = open_cpu(device.threads);
    Buffer<svm_node> whole_kernel(*cpu);
    const bool precomputed = training.rows.size() <= kMostPrecomputed;
    if (precomputed) precompute(training.rows, *cpu, whole_kernel, nodes.rows);
    std::vector<double> targets(training.labels.begin(), training.labels.end());
    const svm_problem rows{static_cast<int>(targets.size()), targets.data(), nodes.rows.data()};
    svm_parameter settings{};
    settings.svm_type = C_SVC;
    settings.kernel_type = precomputed ? PRECOMPUTED : RBF;
    settings.gamma = gamma();
    settings.cache_size = kKernelCacheMegabytes;
    settings.eps = 1e-3;
    settings.C = params.real("svm_c");
    settings.shrinking = 1;
    const auto release = [](svm_model* made) { svm_free_and_destroy_model(&made); };
    const std::unique_ptr<svm_model, decltype(release)> fitted(svm_train(&rows, &settings));

    const Index present = fitted->nr_class;
    std::vector<double> entries;
    std::vector<double> coefficients;
    for (int vector = 0; vector < fitted->l; ++vector) {
      for (const Entry& entry : training.rows[fitted->sv_indices[vector] - 1])
        entries.insert(entries.end(), {static_cast<double>(vector), static_cast<double>(entry.index), entry.value});
    }
    for (Index other = 0; other + 1 < present; ++other)
      coefficients.insert(coefficients.end(), fitted->sv_coef[other], fitted->sv_coef[other] + fitted->l);
    const auto list = [](const auto* values, Index count) {
      return Tensor{{count}, std::vector<double>(values, values + count)};
    };
    return {{"support_entries", {{std::ssize(entries) / 3, 3}, entries}},
            {"coefficients", {{present - 1, fitted->l}, coefficients}},
            {"offsets", list(fitted->rho, present * (present - 1) / 2)},
            {"labels", list(fitted->label, present)},
            {"support_counts", list(fitted->nSV, present)}};
  }

  void use(const State& learned) override {
    const auto& counts = learned.at("support_counts").as<double>();
    const auto& coefficients = learned.at("coefficients").as<double>();
    labels_.clear();
    firsts_ = {0};
    for (const double label : learned.at("labels").as<double>()) labels_.push_back(stored_index(label, classes));
    for (const double count : counts)
      firsts_.push_back(firsts_.back() + stored_index(count, std::ssize(coefficients) + 1));
    offsets_ = learned.at("offsets").as<double>();
    expect(counts.size() == labels_.size() && counts.size() >= 2 &&
           offsets_.size() == counts.size() * (counts.size() - 1) / 2);
    coefficients_ = view_of(coefficients, counts.size() - 1, firsts_.back());
    const auto& stored = learned.at("support_entries").as<double>();
    const auto entries = view_of(stored, stored.size() / 3, 3);
    SparseRows vectors;
    for (Index i = 0; vectors.size() < firsts_.back(); vectors.end_row()) {
      for (; i < entries.shape[0] && entries[i][0] == static_cast<double>(vectors.size()); ++i)
        vectors.entries.push_back({stored_index(entries[i][1], width()), entries[i][2]});
    }
    kernel_ = RbfKernel(vectors, width(), gamma());
  }

  void score(const SparseRows& rows, Out<2> out) const override {
    std::vector<double> kernel(kernel_.size());
    for (Index row = 0; row < rows.size(); ++row) {
      kernel_.against(rows[row], kernel.data());
      decide(kernel, out[row]);
    }
  }

  void decide(const std::vector<double>& kernel, Out<1> out) const {
    const auto pull = [&](std::size_t of, Index against) {
      return std::transform_reduce(kernel.data() + firsts_[of], kernel.data() + firsts_[of + 1],
                                   coefficients_[against].data + firsts_[of], 0.0);
    };
    std::fill_n(out.data, classes, score_of(-1e3));
    for (const int label : labels_) out[label] = kInfinity<float>;
    for (std::size_t a = 0, pair = 0; a < labels_.size(); ++a) {
      for (std::size_t b = a + 1; b < labels_.size(); ++b) {
        const double decision = pull(a, b - 1) + pull(b, a) - offsets_[pair++];
        out[labels_[a]] = std::min(out[labels_[a]], score_of(decision));
        out[labels_[b]] = std::min(out[labels_[b]], score_of(-decision));
      }
    }
  }

  std::vector<int> labels_;    ///< The classes with training rows, in LIBSVM's order.
  std::vector<Index> firsts_;  ///< Where each one's support vectors begin.
  std::vector<double> offsets_;
  View<const double, 2> coefficients_;
  RbfKernel kernel_;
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
    silence_libraries();
    if (params.text("kernel") == "linear") return std::make_unique<LinearSvm>(device, params, seed);
    return std::make_unique<RbfSvm>(device, params, seed);
  },
       .bytes =
           [](const Params&, const TrainingData& data) {
    return std::min(kKernelCacheMegabytes << 20, 20 * data.train.size() * data.train.size());
  },
       .settle = [](Params& params, const Params& given, bool text) {
    if (text && !given.contains("kernel")) params["kernel"] = std::string("linear");
    if (params.text("kernel") != "linear") return;
    if (!given.contains("svm_c")) params["svm_c"] = 1.0;
    params.erase("rbf_sigma");
  }});
}

}  // namespace faultsweep
