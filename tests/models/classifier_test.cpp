// What every registered classifier must do.
#include <gmock/gmock.h>

#include "tests/models/toy_data.h"
#include "tests/support/devices.h"

namespace faultsweep {
namespace {

const Params kResampled = {{"resample", std::string("mixed")}};

std::vector<std::pair<ModelSpec, bool>> models_and_tables() {
  std::vector<std::pair<ModelSpec, bool>> all;
  for (const ModelSpec& model : registered_models()) {
    for (const bool text : {false, true}) {
      if (model.takes(text)) all.emplace_back(model, text);
    }
  }
  return all;
}

FS_ON_EVERY_DEVICE(EveryClassifier);

TEST_P(EveryClassifier, LearnsAndLoadsOnACpuWithTheSameScores) {
  for (const auto& [model, text] : models_and_tables()) {
    SCOPED_TRACE(model.name);
    const Params params = toy_params(model, kResampled, text);
    const auto classifier = model.make(device(), params, 0);
    EXPECT_TRUE(classifier->fit(toy_data(text), {}).finished);
    const LabelledRows test = toy_rows(text, 40, 2);
    const Scores scores = classifier->scores(test.rows());
    EXPECT_GE(measure(scores, test.labels, 0).macro_f1, 0.95);
    EXPECT_EQ(classifier->scores({}).rows(), 0);

    const auto cpu = open_cpu();
    const auto loaded = model.make(*cpu, params, 0);
    loaded->load(classifier->state());
    EXPECT_THAT(loaded->scores(test.rows()).values, testing::Pointwise(testing::FloatNear(1e-5F), scores.values));
  }
}

TEST_P(EveryClassifier, ContinuesAfterAStopToTheSameState) {
  for (const auto& [model, text] : models_and_tables()) {
    SCOPED_TRACE(model.name);
    const TrainingData data = toy_data(text);
    const Params brief = {{"epochs", Index{3}}};
    const Params params = toy_params(model, brief, text);
    const bool iterative = params.contains("epochs") || params.contains("cycles");
    const auto classifier = model.make(device(), params, 0);
    EXPECT_EQ(classifier->fit(data, {.share = 0.3}).finished, !iterative);
    EXPECT_EQ(classifier->scores(data.validation.rows()).rows(), data.validation.size());
    EXPECT_EQ(classifier->fit(data, {.proceed = [](double done) { return done < 0.75; }}).finished, !iterative);
    EXPECT_TRUE(classifier->fit(data, {}).finished);
    EXPECT_TRUE(classifier->state() == fitted_state(device(), model.name, data, brief));
  }
}

TEST(EveryClassifierOnCpu, DependsOnItsSeedAndNotOnThreadsOrSharedWork) {
  // Large enough that the ops are cut into several tiles.
  const Params large = {{"embedding_dim", Index{200}},
                        {"filters", Index{150}},
                        {"batch_size", Index{200}},
                        {"epochs", Index{1}},
                        {"embeddings", std::string("word2vec")},
                        {"sources", Index{20}},
                        {"resample", std::string("mixed")}};
  for (const auto& [model, text] : models_and_tables()) {
    SCOPED_TRACE(model.name);
    const auto data_of = [words = text] {
      TrainingData data = toy_data(words);
      data.train = toy_rows(words, words ? 400 : 9000, 0);
      return data;
    };
    const State alone = fitted_state(*open_cpu(1), model.name, data_of(), large);
    const TrainingData shared = data_of();
    // A linear SVM on rows that are not resampled draws nothing.
    EXPECT_EQ(fitted_state(*open_cpu(1), model.name, shared, large, 1) == alone, model.name == "svm" && text);
    EXPECT_TRUE(fitted_state(*open_cpu(3), model.name, shared, large) == alone);
  }
}

}  // namespace
}  // namespace faultsweep
