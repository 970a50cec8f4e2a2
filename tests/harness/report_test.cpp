#include <nlohmann/json.hpp>

#include "harness/report/claims.h"
#include "harness/report/escape.h"
#include "harness/report/sheet.h"
#include "tests/support/fixtures.h"
#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Report : public InWorkspace {
 protected:
  std::set<std::string> files_in(const std::string& inner) const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder / inner)) names.insert(entry.path().filename());
    return names;
  }
};

TEST_F(Report, OneStudyOfAPaperTakesThePapersEarlierWinnersUntilTheyHaveRun) {
  const std::string run =
      "faultsweep run abc_oselm --device cpu --out r --set params.cycles=2 --set stages.0.grid.hidden_nodes=[1,2,6,8] "
      "--stage ";
  const Result alone = shell(run + "table3");
  EXPECT_THAT(alone.out, HasSubstr("12 trials ran"));
  EXPECT_THAT(read("r/report.html"), AllOf(HasSubstr("hidden_nodes=19 model=elm stands in"), HasSubstr("synthetic")));
  EXPECT_THAT(read("r/tables/table3.md"),
              AllOf(HasSubstr("published G-mean (other data)"), HasSubstr("0.6460"), HasSubstr("synthetic")));
  EXPECT_THAT(read("r/figures/table3.svg"), AllOf(HasSubstr("published (other data)"), HasSubstr("synthetic")));
  shell(run + "figure5");
  shell(run + "table3");
  EXPECT_THAT(read("r/report.html"), Not(HasSubstr("stands in")));
  EXPECT_THAT(files_in("r/figures"),
              testing::IsSupersetOf({"figure5-hidden_nodes-g_mean.svg", "figure5-hidden_nodes-test_seconds.svg",
                                     "figure5-seeds.svg", "table3.svg", "score-against-time.svg",
                                     "winner-confusion.svg", "winner-classes.svg"}));
  EXPECT_THAT(read("r/tables/claims.csv"), testing::ContainsRegex("finds faults with 6 nodes,supported"));
}

TEST_F(Report, IsMadeAgainFromTheRecordsAndLeavesOtherFilesAlone) {
  shell("faultsweep run hidden_nodes --device cpu --out r --set params.cycles=2 --set grid.hidden_nodes=[1,2,3]");
  const std::string summary = read("r/summary.json");
  const std::string page = read("r/report.html");
  EXPECT_THAT(page,
              AllOf(HasSubstr("<svg"), HasSubstr("learning curve"), Not(HasSubstr("src=")), Not(HasSubstr("<script"))));
  write("r/figures/mine.svg", "mine");
  EXPECT_EQ(shell("rm r/summary.* r/report.html; faultsweep report r").status, 0);
  EXPECT_EQ(read("r/summary.json"), summary);
  EXPECT_EQ(read("r/report.html"), page);
  shell("faultsweep run hidden_nodes --device cpu --out r --set params.cycles=2 --set grid.hidden_nodes=[1]");
  EXPECT_THAT(files_in("r/figures"),
              AllOf(testing::Contains("mine.svg"), Not(testing::Contains("hidden_nodes-hidden_nodes.svg"))));
}

TEST_F(Report, UsersTextStaysText) {
  std::string csv = "x,label\n";
  const std::array classes = {R"("<b>&""_1")", "=1+1", "`touch pwned`'@{x}^2\\%s~0~"};
  for (int row = 0; row < 30; ++row) csv += fmt::format("{},{}\n", row % 3, classes[row % 3]);
  write("t.csv", csv);
  write("s.json", R"json({"name": "<i>$(touch pwned)", "data": {"path": "t.csv"}, "params": {"model": "elm"}})json");
  ASSERT_EQ(shell("faultsweep run s.json --device cpu --out r").status, 0);
  EXPECT_THAT(read("r/report.html"),
              AllOf(HasSubstr("<td>&lt;b&gt;&amp;&quot;_1</td>"), Not(HasSubstr("<b>")), Not(HasSubstr("<i>"))));
  EXPECT_THAT(read("r/figures/winner-confusion.svg"),
              AllOf(HasSubstr(">&lt;b&gt;&amp;&quot;_1<"), HasSubstr(">`touch pwned`&#39;@{x}^2\\%s~0~<")));
  EXPECT_THAT(read("r/tables/winner-classes.csv"), AllOf(HasSubstr("\n\"<b>&\"\"_1\","), HasSubstr("\n'=1+1,")));
  EXPECT_THAT(read("r/tables/winner-classes.tex"), HasSubstr(R"(\textless{}b\textgreater{}\&\texttt{\char34}\_1 &)"));
  EXPECT_THAT(read("r/tables/winner-classes.md"), HasSubstr(R"(| &lt;b&gt;&amp;"\_1 |)"));
  EXPECT_FALSE(std::filesystem::exists(folder / "pwned"));
  EXPECT_EQ(
      shell("python3 -c 'import sys, xml.dom.minidom as x; [x.parse(f) for f in sys.argv[1:]]' r/figures/*.svg").status,
      0);
}

TEST_F(Report, WithoutGnuplotARunKeepsItsResultsAndSaysWhatToInstall) {
  const Result result = shell(
      "program=$(command -v faultsweep); PATH= $program run hidden_nodes --device cpu --out r --set "
      "grid.hidden_nodes=[1]");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.error, HasSubstr("gnuplot-nox"));
  EXPECT_THAT(read("r/report.html"), HasSubstr("<table>"));
  shell("faultsweep report r; program=$(command -v faultsweep); PATH= $program report r");
  EXPECT_TRUE(files_in("r/figures").contains("winner-confusion.svg"));
}

TEST_F(Report, LeavesOutNoModelAndNoRivalSilently) {
  write("s.json", R"({"data": {"synthetic": "logs", "rows": 60}, "seeds": [0],
      "params": {"embedding_dim": 2, "filters": 2, "capsules": 1, "hidden_units": 2, "epochs": 1},
      "grid": {"dropout": [0, 0.1, 0.2], "model": ["att_cnn", "cnn", "textcnn", "dcnn", "lstm", "bilstm", "capsnet", "gru_capsnet"]}})");
  shell("faultsweep run s.json --device cpu --out r");
  EXPECT_THAT(read("r/figures/s-dropout.svg"),
              AllOf(HasSubstr("att_cnn"), HasSubstr("gru_capsnet"), HasSubstr("winner on validation")));
  shell(R"(faultsweep run hidden_nodes --device cpu --out h --set halving=true --set grid.hidden_nodes=[1,2,9] \
           --set 'claims=[{"text": "9", "better": {"hidden_nodes": 9}}]')");
  EXPECT_THAT(read("h/tables/claims.csv"), AllOf(HasSubstr("cannot tell"), HasSubstr("halving dropped")));
}

TEST_F(Report, ABaselineIsALevelAndAClaimNamesBothSides) {
  write("s.json", R"({"data": {"synthetic": "bearings"}, "stages": [
      {"name": "a", "grid": {"model": ["elm", "svm"], "hidden_nodes": [1, 2, 9]}, "published": [{"params": {"hidden_nodes": 5}, "macro_f1": 0.5}]},
      {"name": "b", "grid": {"model": ["elm"], "hidden_nodes": [1, 9]}, "best_by": "model",
       "claims": [{"text": "t", "better": {"hidden_nodes": 9}, "than": {"hidden_nodes": 1}}]}]})");
  ASSERT_EQ(shell("faultsweep run s.json --device cpu --out r").status, 0);
  EXPECT_THAT(read("r/figures/a-hidden_nodes.svg"),
              AllOf(HasSubstr(">svm, which has no hidden_nodes<"), HasSubstr(">elm<")));
  // Some renderers refuse a whole figure for one mark of no size.
  EXPECT_THAT(read("r/report.html"),
              AllOf(HasSubstr("numbers for hidden_nodes=5 are not shown"), Not(HasSubstr("scale(0.00)"))));
  EXPECT_THAT(read("r/tables/claims.csv"), HasSubstr("elm hidden_nodes=9,elm hidden_nodes=1"));
}

TEST_F(Report, DrawsABenchFile) {
  const Result result = shell(
      "faultsweep bench --device cpu --benchmark_min_time=0.001 --benchmark_out=b.json "
      "'--benchmark_filter=op/lengths|/elm/(batch:(1|4)/|manual)' && faultsweep report b.json && faultsweep compare "
      "b.json b.json");
  EXPECT_EQ(result.status, 0) << result.error;
  EXPECT_THAT(
      files_in("b-report/figures"),
      testing::ElementsAre("fit.svg", "op.svg", "predict-numeric-items_per_second.svg", "predict-numeric-p50_us.svg"));
}

TEST_F(Report, ResultsOfTheFirstReleaseOpenWhole) {
  std::filesystem::copy(fixture_path("release_0.1"), folder / "old", std::filesystem::copy_options::recursive);
  const Json before = json("old/summary.json");
  EXPECT_EQ(shell("cp -r old new && faultsweep report new && faultsweep compare old new").status, 0);
  Json after = json("new/summary.json");
  // Only keys have been added.
  for (const Json& change : Json::diff(before, after)) EXPECT_EQ(change.at("op"), "add") << change;
  EXPECT_THAT(read("new/report.html"), HasSubstr("confusion matrix"));
}

TEST(Claims, AVerdictFollowsTheRowsAndTheSeeds) {
  std::vector<int> truth(200);
  for (int row = 0; row < 200; ++row) truth[row] = row % 2;
  const auto wrong_on = [&](int first, int count) {
    std::vector<int> labels = truth;
    for (int row = first; row < first + count; ++row) labels[row] = 1 - labels[row];
    return labels;
  };
  const auto verdict = [&](const Predictions& ours, const Predictions& theirs) {
    auto means = bootstrap({ours, theirs}, truth, 2, 0, kObjectives[0]);
    std::ranges::transform(means[0], means[1], means[0].begin(), std::minus());
    std::size_t worst = 0;
    return std::string(verdict_of({means[0]}, worst).word);
  };
  // Ten rows' difference is clear only because the other errors are shared.
  EXPECT_EQ(verdict({wrong_on(0, 60)}, {wrong_on(0, 70)}), "supported");
  EXPECT_EQ(verdict({wrong_on(0, 70)}, {wrong_on(0, 60)}), "contradicted");
  EXPECT_EQ(verdict({wrong_on(0, 60)}, {wrong_on(100, 70)}), "cannot tell");
  EXPECT_EQ(verdict({wrong_on(0, 0), wrong_on(0, 60)}, {wrong_on(0, 50), wrong_on(0, 50)}), "cannot tell");
  EXPECT_EQ(verdict({wrong_on(0, 9)}, {wrong_on(0, 9)}), "cannot tell");
}

TEST(Claims, TheIntervalOverThreeSeedsHoldsTheirTrueMeanNineteenTimesInTwenty) {
  // Seeds differ by far more than redrawing these many rows can.
  constexpr int kRows = 1000;
  const std::vector<int> truth(kRows);
  RandomStream stream({0, Purpose::kCases});
  int missed = 0;
  for (int trial = 0; trial < 60; ++trial) {
    Predictions seeds(3, truth);
    for (std::vector<int>& labels : seeds) std::fill_n(labels.begin(), std::lround(stream.normal(500, 120)), 1);
    auto means = bootstrap({seeds}, truth, 2, 0, kObjectives[0]);
    for (double& mean : means[0]) mean -= 0.5;
    std::size_t worst = 0;
    missed += std::string(verdict_of(means, worst).word) == "cannot tell" ? 0 : 1;
  }
  EXPECT_LE(missed, 6);  // Redrawing the seeds would miss about 15.
}

TEST(Latex, ALongTableGoesOverPagesAndDashesStayAsTyped) {
  Sheet sheet{"Rows", {"name"}};
  for (int row = 0; row < 80; ++row) sheet.rows.push_back({fmt::format("row{}", row)});
  EXPECT_THAT(sheet.latex("here"),
              AllOf(testing::ContainsRegex("row35.*continued.*row36.*continued.*row79"), Not(HasSubstr("LuaLaTeX"))));
  EXPECT_THAT((Sheet{"轴承", {"name"}, {{"a"}}}.latex("here")), HasSubstr("LuaLaTeX"));
  EXPECT_EQ(latex_text("a---b ≥"), R"(a-\/-\/-b $\geq$)");
}

TEST(Escape, ShorteningKeepsWholeCharacters) {
  EXPECT_EQ(shortened("轴承温度过高报警", 10), "轴承…报警");
  EXPECT_EQ(shortened("short", 10), "short");
}

}  // namespace
}  // namespace faultsweep
