// Test scores, averaged over seeds, below which a model has a bug.
#include <nlohmann/json.hpp>

#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

/// The public tables, in the folder that FAULTSWEEP_DATA names.
class PublicData : public InWorkspace {
 protected:
  void SetUp() override {
    const char* given = std::getenv("FAULTSWEEP_DATA");
    if (given == nullptr) GTEST_SKIP() << "FAULTSWEEP_DATA does not name a folder with the public tables";
    tables = std::filesystem::absolute(given);
  }

  double test_score(const std::string& table, const std::string& keys, const char* metric) const {
    write("p.json", "{" + keys + "}");
    const Result result = shell(fmt::format("faultsweep run p.json --out p --data '{}'", (tables / table).string()));
    EXPECT_EQ(result.status, 0) << result.error;
    return json("p/summary.json").at("best").at("metrics").at("test").at(metric).at("mean");
  }

  std::filesystem::path tables;
};

TEST_F(PublicData, MsAbcOselmOnSteelBumps) {
  EXPECT_GE(test_score("steel_bumps.csv", R"("params": {"model": "abc_oselm", "resample": "mixed"})", "g_mean"), 0.72);
}

TEST_F(PublicData, OselmOnSegmentation) {
  EXPECT_GE(
      test_score("segmentation.csv",
                 R"("data": {"split": [1500, 0, 810]}, "params": {"model": "oselm", "hidden_nodes": 180})", "accuracy"),
      0.94);
}

// With 62 test rows, one seed's accuracy is uncertain by 0.03, so the mean needs many.
TEST_F(PublicData, AttCapsuleOnFailureModes) {
  const std::string keys =
      R"("params": {"model": "att_capsule"}, "seeds": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])";
  EXPECT_GE(test_score("failure_modes.csv", keys, "accuracy"), 0.53);
}

TEST_F(PublicData, AttCapsuleOnRailAccidents) {
  EXPECT_GE(test_score("rail_accidents.csv",
                       R"("params": {"model": "att_capsule", "embedding_dim": 64, "filters": 64})", "macro_f1"),
            0.54);
}

TEST_F(PublicData, TheBaselinesScoreAsScikitLearnAndPyTorchDo) {
  const auto model = [](const char* name) { return fmt::format(R"("params": {{"model": "{}"}})", name); };
  EXPECT_NEAR(test_score("rail_accidents.csv", model("svm"), "macro_f1"), 0.56, 0.01);
  EXPECT_NEAR(test_score("rail_accidents.csv", model("random_forest"), "macro_f1"), 0.44, 0.03);
  EXPECT_NEAR(test_score("failure_modes.csv", model("svm"), "accuracy"), 0.63, 0.01);
  EXPECT_NEAR(test_score("steel_bumps.csv", model("svm"), "g_mean"), 0.71, 0.01);
  EXPECT_NEAR(test_score("steel_bumps.csv", R"("params": {"model": "svm", "resample": "mixed"})", "g_mean"), 0.79,
              0.03);
  EXPECT_GE(
      test_score("rail_accidents.csv",
                 R"("params": {"model": "textcnn", "embedding_dim": 64, "filters": 64, "balance": 0, "sigma2": 1})",
                 "macro_f1"),
      0.54);
}

TEST_F(PublicData, TheScriptPreparesTheseTablesAndRefusesAChangedFile) {
  const std::string script = "'" SOURCE "/scripts/public_tables.py' ";
  const Result result =
      shell(fmt::format("cp -rL '{0}/raw' mirror && chmod -R u+w mirror && {1} made --from mirror && for table in "
                        "made/*.csv; do cmp $table '{0}'/${{table#made/}} || exit; done",
                        tables.string(), script));
  EXPECT_EQ(result.status, 0) << result.error;
  EXPECT_THAT(shell("echo >> mirror/fmc_dev.txt; " + script + "again --from mirror").error,
              testing::HasSubstr("SHA-256"));
}

TEST_F(PublicData, RawExportsRunAsTheyAre) {
  for (const auto& [table, data, least] : std::initializer_list<std::tuple<const char*, const char*, double>>{
           {"skab_pump_leak.csv",
            R"("label": "anomaly", "ignore": "changepoint", "order": "datetime", "order_by_class": true)", 0.5},
           {"cwru_bearing_features.csv", R"("label": "fault")", 0.9},
           {"steel_plates_faults.csv",
            R"("label": "Bumps_Fault", "features": ["Square_Index", "Steel_Plate_Thickness", "Pixels_Areas"])", 0.7},
           {"fra_rail_accidents_2006.csv",
            R"("label": "TYPE", "text": "NARR1", "encoding": "windows-1252", "group": "INCDTNO3")", 0.7}}) {
    const std::string keys =
        fmt::format(R"("data": {{{}}}, "params": {{"model": "random_forest"}}, "seeds": [0])", data);
    EXPECT_GT(test_score(fmt::format("raw/{}", table), keys, "accuracy"), least) << table;
  }
}

}  // namespace
}  // namespace faultsweep
