// The whole network against PyTorch, through a fixture from baselines/pytorch/make_fixture.py.
#include "models/neural/att_capsule.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/files.h"
#include "harness/sweep/field.h"
#include "kernels/cases/stage.h"
#include "kernels/ops/capsule_layout.h"
#include "kernels/ops/gather.h"
#include "models/neural/text_network.h"
#include "models/neural/word_convolution.h"
#include "tests/support/devices.h"
#include "tests/support/fixtures.h"

namespace faultsweep {
namespace {

constexpr Index kWords = 9;
constexpr Index kClasses = 3;
constexpr CapsuleLayout kLayout{6, 2};

const Json& fixture() {
  static const Json json = read_json(fixture_path("att_capsule.json"));
  return json;
}

Params fixture_params() {
  const ModelSpec model = att_capsule_model();
  Params params = model.defaults();
  for (const ParamSpec& spec : model.params) {
    if (const auto given = Field(fixture().at("params"), "").find(spec.name)) params[spec.name] = given->as(spec);
  }
  return params;
}

std::vector<float> tensor(const char* group, const std::string& name) {
  auto values = fixture().at(group).at(name).get<std::vector<float>>();
  if (name != "transform") return values;
  const Index size = kLayout.types * kLayout.dim;
  std::vector<float> laid_out(values.size() / size * kLayout.width());
  for (Index i = 0; i < std::ssize(values); ++i) {
    laid_out[i / size * kLayout.width() + kLayout.offset(i % size / kLayout.dim, i % kLayout.dim)] = values[i];
  }
  return laid_out;
}

std::unique_ptr<TextNetwork> fixture_network(Device& device) {
  auto network = std::make_unique<TextNetwork>(device, fixture_params(), 0, kWords, kClasses, capsule_network(true));
  network->initialise(tensor("weights", "embedding"));
  network->weigh_classes(fixture().at("class_weights"));
  State state;
  network->weights().save(state);
  for (const auto& [name, values] : fixture().at("weights").items()) state.at(name).values = tensor("weights", name);
  network->weights().load(state);
  return network;
}

/// Returns the step's mean loss.
double train(TextNetwork& network, Index step) {
  const Json& batch = fixture().at("steps").at(step);
  const std::vector<Statement> statements = batch.at("statements");
  for (std::size_t row = 0; row < statements.size(); ++row) network.add(statements[row], batch.at("labels").at(row));
  network.train(step + 1);
  return network.take_loss() / static_cast<double>(statements.size());
}

std::vector<Statement> first_batch() { return fixture().at("steps").at(0).at("statements"); }

auto is_near(const std::vector<float>& expected, float tolerance) {
  return testing::Pointwise(testing::FloatNear(tolerance), expected);
}

FS_ON_EVERY_DEVICE(AttCapsule);

TEST_P(AttCapsule, GradientsMatchPyTorch) {
  const auto network = fixture_network(device());
  train(*network, 0);
  int compared = 0;
  for (const Weight& weight : network->weights().all()) {
    if (!weight.gradient) continue;
    const std::vector<float> expected = tensor("first_gradients", weight.name);
    std::vector<float> found = download(device(), weight.gradient);
    // The batch has the first eight words, so the embedding's rows are in order and the ninth is zero.
    found.resize(expected.size());
    EXPECT_LE(relative_difference({{}, {found.begin(), found.end()}}, {{}, {expected.begin(), expected.end()}}, 0),
              2e-5)
        << weight.name;
    ++compared;
  }
  EXPECT_EQ(compared, fixture().at("first_gradients").size());
}

// On a GPU, every step after the second replays the second's graph on another batch.
TEST_P(AttCapsule, LossesAndScoresFollowPyTorchThroughTraining) {
  const auto network = fixture_network(device());
  for (Index step = 0; step < std::ssize(fixture().at("steps")); ++step) {
    EXPECT_NEAR(train(*network, step), fixture().at("steps").at(step).at("loss").get<double>(), 2e-5)
        << "step " << step;
  }
  EXPECT_THAT(network->scores(first_batch()).values, is_near(fixture().at("last_scores_of_first_batch"), 2e-5F));
}

TEST_P(AttCapsule, BatchMatesAndResidentWordsDoNotChangeScores) {
  const auto network = fixture_network(device());
  std::vector<Statement> statements = first_batch();
  statements.emplace_back(70, 8);
  const std::vector<float> together = network->scores(statements).values;
  for (const bool serving : {false, true}) {
    if (serving) network->prepare_to_serve();
    std::vector<float> alone;
    for (const Statement& statement : statements)
      std::ranges::copy(network->scores({&statement, 1}).values, std::back_inserter(alone));
    EXPECT_THAT(alone, is_near(together, 1e-5F));
  }
}

TEST_P(AttCapsule, AVocabularyOnlyPartlyResidentGivesTheSameScores) {
  const Params params = fixture_params();
  Weights weights(device(), 0);
  const auto network = capsule_network(true)({device(), weights, params, kClasses});
  network->initialise();
  Stage stage(device());
  const In<2> table = stage.input("table", tensor("weights", "embedding"), kWords, 5);
  const auto scores_with = [&](int resident) {
    RaggedPlan plan(device());
    for (const Statement& statement : first_batch()) plan.add(statement);
    const Batch batch = plan.send(1, resident);
    const Gather gather{table, batch.words, stage.spare(batch.words.size(), 5)};
    device().run(gather);
    const Out<2> scores = stage.spare(batch.ragged.statements(), kClasses);
    network->forward(batch, Mode::kScoring, gather.rows, scores);
    return download(device(), scores);
  };
  const std::vector<float> plain = scores_with(0);
  const int resident = network->keep_resident(table, kWords, WordConvolution::projection_width(params, true) * 4 * 4);
  EXPECT_EQ(resident, 4);
  EXPECT_THAT(scores_with(resident), is_near(plain, 1e-6F));
}

TEST_P(AttCapsule, TheAblationIsTheModelWithItsContextsIgnored) {
  const auto full = fixture_network(device());
  State state;
  full->weights().save(state);
  State ablated = state;
  auto& projection = std::get<std::vector<float>>(state.at("projection").values);
  std::vector<float> own;
  for (Index i = 0; i < std::ssize(projection); ++i) {
    // Query and key 6, then for each window the word's columns and the context's: 8 and 8, 12 and 12.
    const Index column = i % 46;
    if ((column >= 6 && column < 14) || (column >= 22 && column < 34)) {
      own.push_back(projection[i]);
    } else {
      projection[i] = 0;
    }
  }
  full->weights().load(state);
  ablated["projection"] = {{5, 20}, own};
  TextNetwork plain(device(), fixture_params(), 0, kWords, kClasses, capsule_network(false));
  plain.weights().load(ablated);
  plain.weigh_classes(fixture().at("class_weights"));
  EXPECT_THAT(plain.scores(first_batch()).values, is_near(full->scores(first_batch()).values, 1e-6F));
  EXPECT_NEAR(train(plain, 0), train(*full, 0), 1e-6);
  EXPECT_THAT(download(device(), plain.weights().all()[0].gradient),
              is_near(download(device(), full->weights().all()[0].gradient), 1e-6F));
}

}  // namespace
}  // namespace faultsweep
