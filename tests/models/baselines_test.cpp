// The other networks against PyTorch, through a fixture from baselines/pytorch/make_baseline_fixture.py, and the
// classical models against answers worked by hand.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "baselines/classical/tree.h"
#include "harness/sweep/field.h"
#include "kernels/cases/stage.h"
#include "models/neural/text_network.h"
#include "tests/models/toy_data.h"
#include "tests/support/devices.h"
#include "tests/support/fixtures.h"
#include "tests/support/property.h"

namespace faultsweep {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

FS_ON_EVERY_DEVICE(Baselines);

TEST_P(Baselines, LossesAndGradientsMatchPyTorch) {
  const Json fixture = read_json(fixture_path("baselines.json"));
  const std::vector<Statement> statements = fixture.at("statements");
  for (const Json& entry : fixture.at("cases")) {
    SCOPED_TRACE(entry.at("params").dump());
    const ModelSpec& model = model_named(entry.at("params").at("model"));
    TextNetwork network(device(), model.resolved(declared_params(entry.at("params")), true), 0, 8, 3,
                        std::any_cast<NetworkFactory>(model.network));
    network.initialise(entry.at("weights").at("embedding"));
    network.weigh_classes({1, 1, 1});
    State state;
    network.weights().save(state);
    for (const auto& [name, values] : entry.at("weights").items())
      state.at(name).values = values.get<std::vector<float>>();
    network.weights().load(state);
    for (std::size_t row = 0; row < statements.size(); ++row)
      network.add(statements[row], fixture.at("labels").at(row));
    network.train(1);
    EXPECT_NEAR(network.take_loss() / 4, entry.at("loss").get<double>(), 2e-5);
    std::size_t compared = 0;
    for (const Weight& weight : network.weights().all()) {
      if (!weight.gradient) continue;
      const std::vector<double> expected = entry.at("gradients").at(weight.name);
      const std::vector<float> found = download(device(), weight.gradient);
      EXPECT_LE(relative_difference({{}, {found.begin(), found.begin() + std::ssize(expected)}}, {{}, expected}, 1e-3),
                1e-4)
          << weight.name;
      ++compared;
    }
    EXPECT_EQ(compared, entry.at("gradients").size());
  }
}

TEST(Baselines, BatchMatesDoNotChangeScores) {
  const auto cpu = open_cpu();
  const std::vector<std::string> texts = {"leak", "pump axle leak seen today again crack fine pump", "", "crack again"};
  for (const ModelSpec& model : registered_models()) {
    if (!model.takes(true)) continue;
    const auto classifier = model.make(*cpu, toy_params(model, {{"epochs", Index{2}}}, true), 0);
    classifier->fit(toy_data(true), {});
    std::vector<float> alone;
    for (const std::string& text : texts)
      std::ranges::copy(classifier->scores({{&text, 1}}).values, std::back_inserter(alone));
    EXPECT_THAT(classifier->scores({texts}).values, testing::Pointwise(testing::FloatNear(1e-5F), alone)) << model.name;
  }
}

TEST(TfIdf, IsScikitLearns) {
  TrainingData data{{{"a b a", "b c", "b"}, {}, {0, 1, 0}}, {}, {"x", "y"}, {}};
  const FeatureEncoder encoder(*corpus_of(data, 99));
  const std::vector<std::string> text = {"a B a unseen"};
  std::vector<double> values;
  for (const Entry& entry : encoder({text}).entries) values.push_back(entry.value);
  // b is in every row, so its weight is 1, and a's is 2 (1 + ln 2).
  EXPECT_THAT(values, ElementsAre(DoubleNear(0.283217, 1e-6), DoubleNear(0.959056, 1e-6)));
}

TEST(Svm, PutsItsMarginsOnTheNearestRowsAndNeverAnswersAnAbsentClass) {
  const auto cpu = open_cpu();
  const TrainingData data{{{}, {-1, 1}, {2, 1}}, {}, {"absent", "right", "left"}, {"x"}};
  for (const char* kernel : {"rbf", "linear"}) {
    const ModelSpec& svm = model_named("svm");
    const auto classifier = svm.make(*cpu, svm.resolved({{"kernel", std::string(kernel)}, {"svm_c", 1e4}}, false), 0);
    classifier->fit(data, {});
    const std::vector<double> rows = {-1, 0, 1};
    const Scores scores = classifier->scores({{}, view_of(rows, 3, 1)});
    for (Index row = 0; row < 3; ++row) {
      EXPECT_NEAR(scores[row][1], 0.5 * static_cast<double>(row), 1e-3) << kernel;
      EXPECT_NEAR(scores[row][2], 1 - 0.5 * static_cast<double>(row), 1e-3) << kernel;
      EXPECT_LT(scores[row][0], -1);
    }
  }
}

TEST(Svm, TakesItsDefaultsFromTheKindOfTable) {
  const Params text = model_named("svm").resolved({}, true);
  EXPECT_EQ(text, (Params{{"model", std::string("svm")}, {"kernel", std::string("linear")}, {"svm_c", 1.0}}));
  EXPECT_EQ(model_named("svm").resolved({}, false).real("svm_c"), 21);
}

TEST(Tree, GrowsTheSameWhetherZerosAreListedOrNotAndEndsInPureLeaves) {
  expect_property([](std::uint32_t seed) {
    constexpr int kRows = 200;
    RandomStream stream({seed, Purpose::kCases});
    std::vector<int> labels(kRows);
    SparseRows sparse;
    SparseRows dense;
    for (int feature = 0; feature < 5; ++feature) {
      for (int row = 0; row < kRows; ++row) {
        const double value = stream.chance(0.3) ? static_cast<double>(1 + stream.below(3)) : 0;
        labels[row] = (labels[row] + static_cast<int>(value)) % 3;
        dense.entries.push_back({row, value});
        if (value > 0) sparse.entries.push_back({row, value});
      }
      dense.end_row();
      sparse.end_row();
    }
    const Trees tree = grow_tree(sparse, labels, {3, 2, 1}, stream);
    RC_ASSERT(tree.nodes == grow_tree(dense, labels, {3, 2, 1}, stream).nodes);
    for (std::size_t share = 1; share < tree.shares.size(); share += 2) RC_ASSERT(tree.shares[share] == 1);
  });
}

TEST(OnlineStep, EqualsFittingBothSetsOfRowsEvenWithANewClass) {
  const auto cpu = open_cpu();
  const ModelSpec& model = model_named("oselm");
  TrainingData both = toy_data(false);
  // The first two rows span every feature's range, so that both fits have one scaling.
  std::ranges::copy(std::array<double, 6>{-50, -50, 5, 50, 50, 5}, both.train.features.begin());
  TrainingData first{{}, {}, {"fine", "leak"}, both.feature_names};
  TrainingData second{{}, {}, both.class_names, both.feature_names};
  for (Index row = 0; row < both.train.size(); ++row) {
    LabelledRows& rows = (row < 30 && both.train.labels[row] < 2 ? first : second).train;
    rows.labels.push_back(both.train.labels[row]);
    std::copy_n(&both.train.features[3 * row], 3, std::back_inserter(rows.features));
  }
  const auto updated = model.make(*cpu, toy_params(model), 0);
  updated->load(fitted_state(*cpu, model.name, first));
  updated->update(second);
  const State expected = fitted_state(*cpu, model.name, both);
  for (const auto& [name, tensor] : updated->state())
    EXPECT_THAT(tensor.as<double>(), testing::Pointwise(DoubleNear(1e-7), expected.at(name).as<double>())) << name;
}

}  // namespace
}  // namespace faultsweep
