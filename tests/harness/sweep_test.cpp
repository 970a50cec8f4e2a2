#include "harness/files.h"
#include "harness/run/coordinator.h"
#include "tests/models/toy_data.h"
#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Sweep sweep_of(const std::string& keys, const std::vector<std::string>& sets = {}) {
  return parse_sweep(R"({"data": {"path": "rows.csv"}, )" + keys + "}", "folder/study.json", {sets, {}});
}

/// Each configuration of the last stage, by the parameters that vary.
std::vector<std::string> points_of(const std::string& keys, const std::vector<std::string>& sets = {},
                                   bool text = false) {
  const std::vector<Configuration> configurations = preview(sweep_of(keys, sets), toy_data(text)).back();
  std::vector<std::string> points;
  points.reserve(configurations.size());
  for (const Configuration& configuration : configurations)
    points.push_back(describe(configuration.params, varied_params(configurations)));
  return points;
}

TEST(SweepFile, HasDefaultsAndPathsRelativeToItself) {
  const Sweep sweep = sweep_of(R"("params": {"model": "elm"})");
  EXPECT_EQ(sweep.name, "study");
  EXPECT_EQ(sweep.data.path, "folder/rows.csv");
  EXPECT_THAT(sweep.seeds, ElementsAre(0, 1, 2));
  EXPECT_STREQ(sweep.objective.name, "macro_f1");
  EXPECT_EQ(sweep_of(R"("params": {"model": "elm"})", {"data.path=mine.csv"}).data.path, "mine.csv");
}

TEST(Grids, AnObjectIsAProductAndAListAUnionWithoutRepeats) {
  EXPECT_THAT(
      points_of(R"("params": {"model": "elm"}, "grid": [{"hidden_nodes": {"from": 1, "to": 2}, "ridge_c": [1, 2.0]},
                                                                {"hidden_nodes": [2.0, 3], "ridge_c": 2}])"),
      ElementsAre("model=elm hidden_nodes=1 ridge_c=1", "model=elm hidden_nodes=1 ridge_c=2",
                  "model=elm hidden_nodes=2 ridge_c=1", "model=elm hidden_nodes=2 ridge_c=2",
                  "model=elm hidden_nodes=3 ridge_c=2"));
}

TEST(Grids, AParameterThatAModelDoesNotTakeMakesNoDuplicates) {
  EXPECT_THAT(points_of(R"("grid": {"model": ["elm", "abc_oselm"], "cycles": [1, 2]})"),
              ElementsAre("model=elm", "model=abc_oselm cycles=1", "model=abc_oselm cycles=2"));
}

TEST(Grids, StepsLandOnRoundNumbersAndListsAreValues) {
  EXPECT_THAT(points_of(R"("params": {"model": "elm"}, "grid": {"ridge_c": {"from": 0.1, "to": 0.3, "step": 0.1}})"),
              ElementsAre("model=elm ridge_c=0.1", "model=elm ridge_c=0.2", "model=elm ridge_c=0.3"));
  EXPECT_THAT(points_of(R"("params": {"model": "capsule"}, "grid": {"windows": [[3], [3, 4]]})", {}, true),
              ElementsAre("model=capsule windows=[3]", "model=capsule windows=[3,4]"));
}

TEST(Overrides, SetPinsAnAxisAndOverridesStages) {
  const std::string keys =
      R"("stages": [{"params": {"model": "elm"}, "grid": {"hidden_nodes": [1, 2], "ridge_c": [1, 2]}}])";
  EXPECT_THAT(points_of(keys, {"params.hidden_nodes=7", "params.model=oselm"}),
              ElementsAre("model=oselm ridge_c=1", "model=oselm ridge_c=2"));
  EXPECT_THAT(points_of(keys, {"stages.0.grid.ridge_c=[5]"}),
              ElementsAre("model=elm hidden_nodes=1", "model=elm hidden_nodes=2"));
  EXPECT_THAT(refusal_of([&] { sweep_of(keys, {"stages.99999999.name=x"}); }), HasSubstr("no such place"));
  EXPECT_THAT(refusal_of([&] { sweep_of(keys, {"epochs"}); }), HasSubstr("PATH=VALUE"));
  EXPECT_THAT(refusal_of([&] { sweep_of(keys, {"epochs=3"}); }), HasSubstr("params.epochs=3"));
}

TEST(Stages, StartFromTheLastThatWasNotAComparisonOrTheOneNamed) {
  const Sweep sweep = sweep_of(
      R"("params": {"model": "elm"}, "stages": [{"name": "a"}, {"name": "b"}, {"name": "c", "best_by": ["model"]},
                                                                         {"name": "d"}, {"name": "e", "from": "a"}])");
  std::vector<int> parents;
  parents.reserve(sweep.stages.size());
  for (const SweepStage& stage : sweep.stages) parents.push_back(stage.parent ? static_cast<int>(*stage.parent) : -1);
  EXPECT_THAT(parents, ElementsAre(-1, 0, 1, 1, 0));
}

TEST(SweepFile, EachFaultNamesItsKeyAndWhatWouldWork) {
  const std::string elm = R"("params": {"model": "elm"}, )";
  for (const auto& [keys, message] : std::initializer_list<std::pair<std::string, const char*>>{
           {elm + R"("grids": {})", R"(unknown key "grids"; the nearest is "grid")"},
           {elm + R"("grid": {"hiden_nodes": [1]})",
            R"(grid.hiden_nodes: no model in this sweep takes "hiden_nodes"; the nearest is "hidden_nodes")"},
           {elm + R"("grid": {"cycles": [1]})", R"(which is a parameter of "abc_oselm")"},
           {elm + R"("grid": {"hidden_nodes": [1, 0]})",
            "grid.hidden_nodes[1]: found 0, but it must be a whole number from 1 to 2000"},
           {elm + R"("grid": {"hidden_nodes": [1.5]})", "found 1.5"},
           {elm + R"("grid": {"hidden_nodes": ["3"]})", "found \"3\""},
           {elm + R"("grid": {"hidden_nodes": []})", "one or more values"},
           {elm + R"("grid": {"hidden_nodes": {"from": 3, "to": 1}})", "grid.hidden_nodes.to"},
           {elm + R"("grid": {"resample": ["mix"]})", R"(the nearest is "mixed")"},
           {elm + R"("grid": {"key_columns": [["heta"]]})", R"(the nearest is "heat")"},
           {elm + R"("grid": {"hidden_nodes": {"from": 1, "to": 2000}, "ridge_c": {"from": 1, "to": 2000}})",
            "12000000 trials"},
           {elm + R"("seeds": [1, 1])", "different seeds"},
           {elm + R"("seeds": 5)", "a list of one or more seeds"},
           {elm + R"("objective": "gmean")", R"(the nearest is "g_mean")"},
           {elm + R"("name": "../up")", "fit to name a folder"},
           {elm + R"("stages": [{"name": "a"}, {"name": "a"}])", "already named"},
           {elm + R"("stages": [{"name": "a"}, {"from": "b"}])", "stages[1].from"},
           {elm + R"("stages": [{"best_by": ["modle"]}])", R"(the nearest is "model")"},
           {elm + R"("params": {})", "given twice"},
           {elm + R"("seeds": )" + std::string(100, '['), "nested"},
           {elm, "not valid JSON: parse error at line 1"},
           {R"("params": {"model": "oslem"})", "params.model"},
           {R"("params": {})", "no model is named"},
           {R"("params": {"model": "capsule"})", "no text column"},
           {R"("params": {"model": "capsule"}, "grid": {"windows": [3, 4]})", "a list of lists"},
           {R"("params": {"model": "capsule", "embeddings": "glove"})", "or a file"},
       }) {
    EXPECT_THAT(refusal_of([&text = keys] { points_of(text); }), HasSubstr(message));
  }
}

TEST(SweepFile, ChoosingNeedsValidationRows) {
  TrainingData data = toy_data(false);
  const std::string models = R"("grid": {"model": ["elm", "oselm"]})";
  std::ranges::fill(data.validation.labels, 0);
  EXPECT_THAT(refusal_of([&] { preview(sweep_of(models), data); }), HasSubstr("only one class"));
  data.validation = {};
  EXPECT_THAT(refusal_of([&] { preview(sweep_of(models), data); }), HasSubstr("no validation rows"));
  EXPECT_EQ(preview(sweep_of(R"("stages": [{"best_by": "model", )" + models + "}]"), data)[0].size(), 2);
}

TEST(SweepFile, EveryShippedOneIsValid) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SOURCE "/sweeps")) {
    const Sweep sweep = parse_sweep(read_file(entry.path(), 1 << 20), entry.path(), {});
    EXPECT_GT(preview(sweep, load_dataset(sweep.data).training)[0].size(), 1) << entry.path();
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace faultsweep
