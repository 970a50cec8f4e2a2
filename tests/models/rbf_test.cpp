#include "baselines/classical/rbf_training.h"
#include "kernels/random_stream.h"
#include "tests/support/property.h"

namespace faultsweep {
namespace {

constexpr double kTolerance = 1e-5;

/// Each row's score for each class, from one call of LIBSVM on all the rows and classes.
std::vector<float> libsvm_scores(const SparseRows& rows, const std::vector<int>& labels, const RbfSettings& settings) {
  Nodes<svm_node> nodes(rows);
  std::vector<double> targets(labels.begin(), labels.end());
  const svm_problem problem{static_cast<int>(targets.size()), targets.data(), nodes.rows.data()};
  svm_parameter parameters{};
  parameters.kernel_type = RBF;
  parameters.gamma = settings.shape.gamma;
  parameters.cache_size = 10;
  parameters.eps = kTolerance;
  parameters.C = settings.cost;
  svm_set_print_string_function([](const char*) {});
  svm_model* fitted = svm_train(&problem, &parameters);
  const Index classes = settings.shape.classes;
  std::vector<float> values(rows.size() * classes, kInfinity<float>);
  std::vector<double> decisions(classes * classes);
  for (Index row = 0; row < rows.size(); ++row) {
    svm_predict_values(fitted, nodes.rows[row], decisions.data());
    float* scores = &values[row * classes];
    for (int a = 0, pair = 0; a < classes; ++a) {
      for (int b = a + 1; b < classes; ++b, ++pair) {
        scores[fitted->label[a]] = std::min(scores[fitted->label[a]], score_of(decisions[pair]));
        scores[fitted->label[b]] = std::min(scores[fitted->label[b]], score_of(-decisions[pair]));
      }
    }
  }
  svm_free_and_destroy_model(&fitted);
  return values;
}

TEST(Svm, GivesLibsvmsScoresInChunksOrAtOnceAndWithEitherKernel) {
  expect_property([](std::uint32_t seed) {
    constexpr Index kRows = 400;
    RandomStream stream({seed, Purpose::kCases});
    const RbfShape shape{2, 2 + stream.below(3), stream.chance(0.2) ? 30 : 0.5};
    const double cost = std::array{0.05, 1.0, 21.0, 300.0}[stream.below(4)];
    const double spread = stream.chance(0.5) ? 0.3 : 0.8;  // Classes that overlap put many rows at the whole cost.
    SparseRows rows;
    std::vector<int> labels;
    while (rows.size() < kRows) {
      const int label = labels.emplace_back(stream.chance(0.6) ? 0 : stream.below(shape.classes));
      rows.add_row(std::array{Entry{0, stream.normal(label, spread)}, Entry{1, stream.normal(0, 0.5)}});
    }
    const std::vector<float> expected = libsvm_scores(rows, labels, {shape, cost});
    for (RbfSettings settings : {RbfSettings{shape, cost}, {shape, cost, 100, kRows}, {shape, cost, 100, 40}}) {
      settings.tolerance = kTolerance;
      const State learned = train_rbf(*open_cpu(2), rows, labels, settings);
      std::vector<float> scores(expected.size());
      RbfMachine(learned, shape).score(rows, view_of(scores, kRows, shape.classes));
      for (std::size_t i = 0; i < scores.size(); ++i) RC_ASSERT(std::abs(scores[i] - expected[i]) < 0.01);
    }
  });
}

TEST(Svm, IsUndecidedInChunksWhereEveryRowHasBothLabels) {
  expect_property([](std::uint32_t seed) {
    constexpr Index kRows = 400;
    RandomStream stream({seed, Purpose::kCases});
    const RbfShape shape{2, 2, 0.8};
    SparseRows rows;
    std::vector<int> labels;
    while (rows.size() < kRows) {
      const std::array row{Entry{0, stream.normal(0, 0.5)}, Entry{1, stream.normal(0, 0.5)}};
      for (const int label : {0, 1}) {
        rows.add_row(row);
        labels.push_back(label);
      }
    }
    const State learned = train_rbf(*open_cpu(1), rows, labels, {shape, 21, 200});
    std::vector<float> scores(2 * kRows);
    RbfMachine(learned, shape).score(rows, view_of(scores, kRows, 2));
    for (const float score : scores) RC_ASSERT(std::abs(score - 0.5) < 0.01);
  });
}

}  // namespace
}  // namespace faultsweep
