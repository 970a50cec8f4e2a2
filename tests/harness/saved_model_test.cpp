// Model files, and the commands and the library that use them.
#include <nlohmann/json.hpp>

#include "baselines/registry.h"
#include "harness/model/model_file.h"
#include "harness/run/trial.h"
#include "include/faultsweep/faultsweep.h"
#include "tests/fuzz/readers.h"
#include "tests/support/fixtures.h"
#include "tests/support/property.h"
#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class SavedModels : public InWorkspace {
 protected:
  /// Leaves KIND.csv, its test rows in KIND-test.csv, and the results in KIND/.
  void sweep(const std::string& kind, const Json& models) const {
    Json file = {{"grid", {{"model", models}}}, {"best_by", "model"}, {"seeds", {0}}};
    if (kind == "logs")
      file["params"] = {
          {"embedding_dim", 8}, {"filters", 8}, {"epochs", 2}, {"learning_rate", 0.03}, {"embeddings", "random"}};
    write("s.json", file.dump());
    const Result result = shell(fmt::format(
        R"(faultsweep synth {0} --rows 150 | awk '{{print $0 "," (NR == 1 ? "split" : NR % 3 == 0 ? "test" : "train")}}' > {0}.csv
           grep -v ',train$' {0}.csv > {0}-test.csv && faultsweep run s.json --device cpu --data {0}.csv --out {0})",
        kind));
    ASSERT_EQ(result.status, 0) << result.error;
  }
};

TEST_F(SavedModels, EveryModelPredictsAndEvaluatesAsItsTrialScored) {
  for (const std::string kind : {"logs", "bearings"}) {
    std::vector<std::string> models = model_names();
    std::erase_if(models, [&](const std::string& name) { return !model_named(name).takes(kind == "logs"); });
    sweep(kind, models);
    EXPECT_EQ(records(kind).size(), models.size());
    for (const auto& [name, record] : records(kind)) {
      SCOPED_TRACE(record.at("params").at("model").get<std::string>());
      const std::string arguments =
          fmt::format("{0}/models/{1}model {0}-test.csv", kind, name.substr(0, name.size() - 4));
      std::string expected = "label\n";
      for (const int label : unpacked_labels(record.at("test_predictions").get<std::string>(), 21))
        expected += record.at("classes").at(label).get<std::string>() + '\n';
      EXPECT_EQ(shell("faultsweep predict " + arguments + " | cut -d, -f1").out, expected);
      EXPECT_EQ(Json::parse(shell("faultsweep evaluate --json " + arguments).out).at("confusion"),
                record.at("metrics").at("test").at("confusion"));
    }
    EXPECT_EQ(read(kind + "/best.model"),
              read(fmt::format("{}/models/{}.model", kind,
                               json(kind + "/summary.json").at("best").at("best_trial").get<std::string>())));
  }
}

TEST_F(SavedModels, PredictFindsColumnsByNameInAnyFormOfTable) {
  sweep("bearings", {"elm"});
  const std::string clean = shell("faultsweep predict bearings/best.model bearings.csv").out;
  EXPECT_EQ(std::ranges::count(clean, '\n'), 151);
  EXPECT_EQ(
      shell(
          R"(awk -F, 'BEGIN { print "Export" } { for (i = 10; i > 0; i--) printf "%s;", toupper($i); print "\r" }' bearings.csv |
                     tr . , | iconv -t UTF-16 | faultsweep predict bearings/best.model --encoding UTF-16)")
          .out,
      clean);
  const Result missing = shell("cut -d, -f2- bearings.csv | faultsweep predict bearings/best.model -");
  EXPECT_EQ(missing.status, 2);
  EXPECT_THAT(missing.error, HasSubstr("no column \"ambient_c\""));
  EXPECT_THAT(shell("faultsweep predict bearings/best.model bearings.csv --keep SPLIT").out,
              testing::StartsWith("split,label,score\ntrain,"));
  EXPECT_THAT(shell("faultsweep bench --device cpu --model bearings/best.model --data bearings.csv "
                    "--benchmark_filter=batch:4/ --benchmark_min_time=0.001")
                  .out,
              AllOf(HasSubstr("predict/elm/batch:4"), HasSubstr("p99_us")));
}

TEST_F(SavedModels, PredictAnswersEachRowOfAPipeAsItComesAndShowsWords) {
  sweep("logs", {"att_cnn"});
  for (const char* rows : {R"(Export\ntext\nRadar, radar\n\nno display)", R"(Export\nid;text\n1;Radar, radar\n2;no)"}) {
    const Result result = shell(fmt::format(
        R"(rm -f rows; mkfifo rows; : > answers; faultsweep predict logs/best.model --words 2 < rows > answers &
      exec 3> rows; printf '{}' >&3
      for wait in $(seq 3000); do [ $(wc -l < answers) = 2 ] && break; sleep 0.01; done; cat answers; exec 3>&-; wait)",
        rows));
    EXPECT_THAT(result.out, testing::MatchesRegex("label,score,words\n[A-Z0-9]+,[0-9.]+,radar 1.00\n"));
  }
  const auto predict = [&](const char* table) {
    return shell(fmt::format("printf '{}' | faultsweep predict logs/best.model", table));
  };
  EXPECT_EQ(std::ranges::count(predict(R"(Export\ntext\na\nno display, text\nb, c\n)").out, '\n'), 4);
  EXPECT_EQ(std::ranges::count(predict(R"(Text\nid,text\n1,a\n)").out, '\n'), 2);
  EXPECT_THAT(predict(R"(id,text\n1,"a\n2,bolt 5"\n)").error, HasSubstr("stray quote"));
  EXPECT_THAT(predict(R"(Text;January\n\nid;text\n1;a\n)").error, HasSubstr("either may be the header"));
  EXPECT_THAT(refusal_of([&] { Model(folder / "logs/best.model").predict(std::vector<std::string>{"caf\xE9"}); }),
              HasSubstr("not UTF-8"));
}

TEST_F(SavedModels, UpdateAddsANewClassAndNeverOverwrites) {
  sweep("bearings", {"oselm", "svm"});
  shell(
      R"sh(awk -F, -v OFS=, 'NR > 1 { $3 = $4 = 400; $11 = NR % 9 ? "=seized" : "NORMAL" } 1' bearings-test.csv > new.csv
           cp $(grep -l '"oselm"' bearings/models/*) old.model; cp $(grep -l '"svm"' bearings/models/*) svm.model)sh");
  EXPECT_THAT(shell("faultsweep evaluate old.model new.csv").error, HasSubstr("never seen \"=seized\","));
  EXPECT_THAT(shell("faultsweep update old.model new.csv --out new.model").out,
              HasSubstr("added the classes \"=seized\"."));
  EXPECT_THAT(shell("faultsweep predict new.model new.csv").out, HasSubstr("\n'=seized,"));
  EXPECT_THAT(shell("cat new.csv bearings-test.csv | faultsweep evaluate old.model").error,
              HasSubstr("another spelling"));
  const std::string before = read("old.model");
  EXPECT_EQ(shell("faultsweep update new.model new.csv --out old.model").status, 2);
  EXPECT_EQ(read("old.model"), before);
  EXPECT_THAT(shell("faultsweep update svm.model new.csv --out other.model").error, HasSubstr("no online step"));
}

TEST_F(SavedModels, AFileThatIsNotWholeSaysWhy) {
  const std::string bytes = read(fixture_path("format1/best.model"));
  const auto refusal = [](const std::string& changed) { return refusal_of([&] { parse_model(changed); }); };
  for (std::size_t length = 1; length < bytes.size(); length += 7)
    EXPECT_THAT(refusal(bytes.substr(0, length)), HasSubstr("truncated"));
  EXPECT_THAT(refusal(std::string(bytes).replace(17, 1, "2")), HasSubstr("newer faultsweep"));
  EXPECT_THAT(refusal(std::string(bytes).replace(bytes.size() - 3, 1, "?")), HasSubstr("checksum"));
  EXPECT_THAT(refusal("text,label\n"), HasSubstr("not a faultsweep model"));
}

TEST_F(SavedModels, AModelOfFormat1StillPredicts) {
  Model model(fixture_path("format1/best.model"));
  const std::vector<Prediction> predictions = model.predict(
      std::vector<double>{14, 280, 45, 45, 45, 45, 45, 3e5, 0, 14, 14, 280, 75, 75, 45, 45, 55, 9e5, 0, 14});
  EXPECT_EQ(predictions[0].label, "normal");
  EXPECT_EQ(predictions[1].label, "fault");
  EXPECT_THAT(refusal_of([&] { model.predict(std::vector<double>{1, 2, 3}); }), HasSubstr("3 values"));
}

TEST_F(SavedModels, TheInstalledProgramAndLibraryWorkAwayFromTheCheckout) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the example is not built with the sanitizers";
#endif
  const Result result = shell(R"sh(set -e; cmake --install $(dirname $(command -v faultsweep)) --prefix usr >&2
      usr/bin/faultsweep run hidden_nodes --device cpu --set grid.hidden_nodes=[9] >&2
      test -s usr/share/faultsweep/sweep.schema.json
      cmake -S usr/share/doc/faultsweep/examples/predict -B example -G Ninja -DCMAKE_PREFIX_PATH=$PWD/usr >&2
      cmake --build example >&2
      example/predict_example results/hidden_nodes/best.model 14 280 75 75 45 45 55 900000 0 14)sh");
  ASSERT_EQ(result.status, 0) << result.error;
  EXPECT_THAT(
      result.out,
      testing::MatchesRegex(
          "fault [0-9.]+\nsquash 0.576923 0.769231\nroute 0.655678 0.08768[0-9]*\ncosts 0.00000[0-9] 1.000000\n"));
}

TEST_F(SavedModels, ANumberOrAUnitThatCannotBeIsRefused) {
  const auto refusal = [&](const char* name, std::size_t sample, const std::string& from, const char* to) {
    const FuzzedReader& reader = fuzzed_readers().at(name);
    std::string bytes = reader.samples().at(sample);
    bytes.replace(bytes.find(from), from.size(), to);
    return refusal_of([&] { reader.read(bytes, folder); });
  };
  EXPECT_THAT(refusal("model", 0, R"("seed":0)", R"("seed":1e99)"), HasSubstr("whole number"));
  EXPECT_THAT(refusal("record", 1, R"("folds": 1)", R"("folds": 1e99)"), HasSubstr("whole number"));
  EXPECT_THAT(refusal("record", 2, R"("us")", R"("ur")"), HasSubstr("'ur' not found"));
}

TEST_F(SavedModels, EveryReaderTakesItsSamplesAndSurvivesChangesToThem) {
  for (const auto& [name, reader] : fuzzed_readers()) {
    SCOPED_TRACE(name);
    const std::vector<std::string> samples = reader.samples();
    const auto outcome = [&, read = reader.read](const std::string& bytes) {
      return refusal_of([&] { read(bytes, folder); });
    };
    EXPECT_GE(std::ranges::count(samples, "accepted", outcome), 3);
    expect_property([&] {
      std::string bytes = *rc::gen::elementOf(samples);
      bytes[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()))] =
          *rc::gen::elementOf(std::string("09-\",;[{\n\xFF"));
      RC_ASSERT(!outcome(bytes).empty());
    });
  }
}

}  // namespace
}  // namespace faultsweep
