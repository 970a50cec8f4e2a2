// The program as its users call it.
#include <nlohmann/json.hpp>

#include "kernels/device.h"
#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Program : public InWorkspace {
 protected:
  Program() {
    write(
        "s.json",
        R"({"name": "s", "data": {"synthetic": "bearings"}, "params": {"model": "abc_oselm", "cycles": 3}, "grid": {"hidden_nodes": [1, 8]}})");
    write("t.json", R"({"name": "t", "data": {"synthetic": "logs", "rows": 120}, "seeds": [0],
                        "params": {"model": "att_capsule", "embedding_dim": 2, "attention_dim": 4, "filters": 8, "capsules": 2, "epochs": 2}})");
  }

  Result run(const std::string& arguments) const { return shell("faultsweep run --device cpu " + arguments); }
};

TEST_F(Program, ASweepWritesRecordsAndASummary) {
  const Result result = run("s.json");
  ASSERT_EQ(result.status, 0) << result.error;
  EXPECT_THAT(result.out, AllOf(HasSubstr("hidden_nodes"), HasSubstr("6 trials ran, 0 reused"), HasSubstr("results/s"),
                                HasSubstr("synthetic")));
  EXPECT_THAT(result.error, AllOf(HasSubstr("normal class \"normal\""), HasSubstr("6/6 trials")));

  double total = 0;
  for (const auto& [name, record] : records("results/s")) {
    EXPECT_EQ(record.at("format"), 1);
    EXPECT_TRUE(record.at("timing").at("train_samples_per_s").is_null());
    EXPECT_GT(record.at("timing").at("evaluations_per_s"), 0);
    if (record.at("params").at("hidden_nodes") == 8)
      total += record.at("metrics").at("test").at("g_mean").get<double>();
  }
  const Json summary = json("results/s/summary.json");
  EXPECT_EQ(summary.at("complete"), true);
  EXPECT_EQ(summary.at("configurations").size(), 2);
  const Json& best = summary.at("best");
  EXPECT_EQ(best.at("params").at("hidden_nodes"), 8);
  EXPECT_GT(best.at("single_row_latency_us"), 0);
  const Json& g_mean = best.at("metrics").at("test").at("g_mean");
  EXPECT_NEAR(g_mean.at("mean").get<double>(), total / 3, 1e-12);
  EXPECT_GT(g_mean.at("sd"), 0);
  EXPECT_EQ(g_mean.at("n"), 3);
  EXPECT_EQ(std::ranges::count(read("results/s/summary.csv"), '\n'), 3);
}

TEST_F(Program, ARerunDoesOnlyWhatIsMissing) {
  run("s.json");
  const auto first = metrics_in("results/s");
  EXPECT_THAT(run("s.json").out, HasSubstr("0 trials ran, 6 reused"));
  write("results/s/trials/" + first.begin()->first, "{\"format\": 1, \"sta");
  const Result repaired = run("s.json");
  EXPECT_THAT(repaired.error, HasSubstr(first.begin()->first + " is damaged"));
  EXPECT_THAT(repaired.out, HasSubstr("1 trial ran, 5 reused"));
  EXPECT_EQ(metrics_in("results/s"), first);
  EXPECT_THAT(run("s.json --set grid.hidden_nodes=[1,2,8]").out, HasSubstr("3 trials ran, 6 reused"));
  EXPECT_THAT(run("s.json --fresh").out, HasSubstr("6 trials ran, 0 reused"));
  EXPECT_THAT(run("s.json --set data.split_seed=1").out, HasSubstr("6 trials ran, 0 reused"));
}

TEST_F(Program, ThreadsDoNotChangeMetrics) {
  for (const std::string name : {"s", "t"}) {
    ASSERT_EQ(run(fmt::format("{0}.json --threads 1 --out {0}1", name)).status, 0);
    ASSERT_EQ(run(fmt::format("{0}.json --threads 2 --out {0}2", name)).status, 0);
    EXPECT_EQ(metrics_in(name + "1"), metrics_in(name + "2"));
  }
}

TEST_F(Program, TestRowsChangeNothingButTestScores) {
  shell(
      R"(faultsweep synth bearings | awk '{print $0 "," (NR == 1 ? "split" : NR % 3 == 0 ? "test" : NR % 3 == 1 ? "train" : "validation")}' > a.csv
           sed -E '/test$/s/^[^,]*/999/' a.csv > b.csv)");
  run("s.json --data a.csv --set params.resample=mixed");
  run("s.json --data b.csv --set params.resample=mixed");
  const Json a = json("results/s-a/summary.json").at("best").at("metrics");
  const Json b = json("results/s-b/summary.json").at("best").at("metrics");
  EXPECT_EQ(a.at("train"), b.at("train"));
  EXPECT_EQ(a.at("validation"), b.at("validation"));
  EXPECT_NE(a.at("test"), b.at("test"));
}

TEST_F(Program, StagesInheritWinnersAndComparisonsKeepOneAGroup) {
  write("stages.json", R"({"data": {"synthetic": "bearings"}, "params": {"model": "elm", "cycles": 2}, "stages": [
      {"name": "size", "grid": {"hidden_nodes": [1, 20]}},
      {"name": "versus", "grid": {"model": ["elm", "abc_oselm"], "ridge_c": [1e-6, 1e4]}, "best_by": ["model"]},
      {"name": "again", "from": "versus", "params": {"resample": "mixed"}, "best_by": ["model"]},
      {"name": "last", "grid": {"resample": ["balanced"]}}]})");
  EXPECT_THAT(run("stages.json --stage last").out, HasSubstr("9 trials ran"));
  EXPECT_THAT(run("stages.json").out, HasSubstr("15 trials ran, 9 reused"));
  const Json summary = json("results/stages/summary.json");
  std::vector<std::string> winners;
  for (const Json& entry : summary.at("configurations")) {
    const Json& params = entry.at("params");
    if (entry.at("winner") == true)
      winners.push_back(
          Json({entry.at("stage"), params.at("model"), params.at("hidden_nodes"), params.at("ridge_c")}).dump());
  }
  EXPECT_THAT(winners, testing::ElementsAre(R"(["size","elm",20,10000.0])", R"(["versus","elm",20,10000.0])",
                                            R"(["versus","abc_oselm",20,10000.0])", R"(["again","elm",20,10000.0])",
                                            R"(["again","abc_oselm",20,10000.0])", R"(["last","elm",20,10000.0])"));
  EXPECT_EQ(summary.at("best").at("params").at("resample"), "balanced");
}

TEST_F(Program, AFailedTrialIsRecordedCannotWinAndIsTriedAgain) {
  // One constant feature and no ridge to speak of leave 300 nodes singular.
  shell(R"(awk 'BEGIN { print "x,label"; for (i = 0; i < 9000; i++) print "1," i % 2 }' > flat.csv)");
  const std::string command =
      "s.json --data flat.csv --set params.ridge_c=1e12 --set grid.hidden_nodes=[300,1] --set seeds=[0] --set "
      "params.cycles=1 --set params.sources=2";
  const Result result = run(command);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.error,
              HasSubstr("failed: model=abc_oselm hidden_nodes=300 seed=0: the hidden layer's outputs are singular"));
  const Json summary = json("results/s-flat/summary.json");
  EXPECT_EQ(summary.at("complete"), false);
  EXPECT_EQ(summary.at("best").at("params").at("hidden_nodes"), 1);
  EXPECT_THAT(run(command).out, HasSubstr("1 trial ran (1 failed), 1 reused"));
}

TEST_F(Program, AVectorFileIsCheckedFirstAndIsPartOfTheKey) {
  const std::string command = "t.json --set params.embeddings=v.txt";
  write("v.txt", "3 2\r\nBTM 0.5 -1\r\n. . . 3 4\r\nunseen 1 2\r\n");
  EXPECT_THAT(run(command).out, HasSubstr("1 trial ran"));
  EXPECT_THAT(run(command).out, HasSubstr("0 trials ran"));
  write("v.txt", "btm 0.5 1\n");
  EXPECT_THAT(run(command).out, HasSubstr("1 trial ran"));
  const auto both = metrics_in("results/t");
  EXPECT_NE(both.begin()->second, both.rbegin()->second);
  write("v.txt", "btm 0.5 1 3\n");
  const Result result = run(command);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.error, HasSubstr("line 1: found a word and 3 numbers, but embedding_dim is 2"));
  // Only one of the sizes that might win suits the file.
  EXPECT_EQ(
      run(R"(t.json --set 'stages=[{"grid": {"embedding_dim": [3, 2]}}, {"params": {"embeddings": "v.txt"}}]')").status,
      2);
}

TEST_F(Program, ATrialFarTooLargeForTheMachineFailsUntried) {
  const Result result =
      run("t.json --set params.batch_size=4096 --set params.capsules=256 --set params.capsule_dim=256 --set "
          "params.routing_iterations=32");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.error, HasSubstr("it needs about"));
}

TEST_F(Program, BadInputGetsOneMessageAndStatus2BeforeAnyTrial) {
  write("words.csv", "x,label\n1,a\nhot,b\n");
  write("single.csv", "x,label\n1,a\n2,a\n");
  for (const auto& [arguments, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"run absent.json", "cannot read absent.json: No such file"},
           {"run .", "Is a directory"},
           {"run s.json --data absent.csv", "cannot read absent.csv"},
           {"run s.json --set data.label=kind", "no column \"kind\""},
           {"run s.json --data words.csv", "\"hot\" is not a number"},
           {"run s.json --data single.csv", "a single class"},
           {"run s.json --set params.cycle=3", "the nearest is \"cycles\""},
           {"run s.json --set params.sources=1", "from 2 to 4096"},
           {"run s.json --stage nothing", "no stage"},
           {"run s.json --device gpu", "auto, cpu, cuda or cuda:N"},
           {"run s.json --device cuda:99", "--device cuda:99"},
           {"run s.json --data ''", "--data: it is empty"},
           {"run s.json --threads 0", "--threads"},
           {"run s.json --out s.json", "is a file"},
           {"run t.json --device cpu --set params.precision=bf16", "needs a GPU"},
           {"bench --quickly", "does not take \"--quickly\""},
           {"bench --benchmark_format=csv", "console and json"},
           {"bench --set grid.cycles=[1,2]", "only params"},
           {"bench --benchmark_filter=nothing", "nothing"},
           {"bench --device cpu --set params.precision=tf32", "needs a GPU"},
           {"models capsules", "the nearest is \"capsule\""},
           {"synth trains", "no synthetic table"},
           {"sweep", "see --help"},
           {"sweeps nightl", "the nearest is \"nightly\""},
           {"run s.json --time-limit soon", "--time-limit"},
           {"report .", "neither a results folder"},
           {"compare s.json s.json", "s.json"},
           {"predict s.json s.json", "not a faultsweep model"},
           {"submit s.json -- --array=1-2", "--shards"},
           {R"(run s.json --set 'grid={"hidden_nodes": {"from": 1, "to": 2000}, "cycles": {"from": 1, "to": 9000}}')",
            "54000000 trials"},
       }) {
    const Result result = shell(fmt::format("faultsweep {}", arguments));
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.error, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(result.error, '\n'), 1) << result.error;
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "results"));
}

TEST_F(Program, AFolderWithOtherResultsIsRefusedAndLeftAlone) {
  run("s.json --out mine");
  const std::string summary = read("mine/summary.json");
  EXPECT_THAT(run("t.json --out mine").error, HasSubstr("holds the results of sweep \"s\""));
  EXPECT_EQ(read("mine/summary.json"), summary);
  write("theirs/summary.csv", "precious");
  EXPECT_EQ(run("s.json --out theirs").status, 2);
  EXPECT_EQ(read("theirs/summary.csv"), "precious");
}

TEST_F(Program, ADryRunListsTrialsAndWritesNothing) {
  EXPECT_THAT(run("s.json --dry-run").out, AllOf(HasSubstr("hidden_nodes=8 seed=2"), HasSubstr("6 trials")));
  EXPECT_FALSE(std::filesystem::exists(folder / "results"));
}

TEST_F(Program, AWorkerDiesWithItsCoordinator) {
  const Result result = shell(R"(faultsweep run s.json --device cpu --set params.cycles=1000000 & coordinator=$!
      until [ -f results/s/summary.json ]; do sleep 0.01; done
      worker=$(tr -d ' ' < /proc/$coordinator/task/$coordinator/children)
      kill -KILL $coordinator
      for wait in $(seq 1000); do grep -qs 'State:.[RSD]' /proc/$worker/status || exec test -n "$worker"; sleep 0.01; done
      kill $worker; exit 1)");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(json("results/s/summary.json").at("complete"), false);
}

TEST_F(Program, BenchWritesRatesSharesAndPercentiles) {
  const Result result = shell(
      "faultsweep bench --device cpu --threads 1 --benchmark_min_time=0.001 --benchmark_out=b.json "
      "--set data.rows=100 --set params.embedding_dim=4 --set params.filters=4 --set params.cycles=2 "
      "'--benchmark_filter=op/lengths|prepare|train_step/capsule|fit/abc|predict/(capsule|elm)/batch:16/'");
  ASSERT_EQ(result.status, 0) << result.error;
  const Json report = json("b.json");
  EXPECT_EQ(report.at("context").at("threads"), "1");
  EXPECT_EQ(report.at("context").at("statements"), "synthetic logs");
  EXPECT_EQ(report.at("benchmarks").size(), 7);
  for (const Json& entry : report.at("benchmarks")) {
    const std::string name = entry.at("name");
    EXPECT_GT(entry.at("items_per_second"), 0) << name;
    EXPECT_EQ(entry.contains("share_of_limit"), !name.starts_with("prepare")) << name;
    EXPECT_EQ(entry.contains("evaluations_per_s"), name.starts_with("fit")) << name;
    if (!name.starts_with("predict")) continue;
    EXPECT_GT(entry.at("samples"), 1);
    EXPECT_LE(entry.at("p50_us"), entry.at("p90_us"));
    EXPECT_LE(entry.at("p90_us"), entry.at("p99_us"));
  }
}

TEST_F(Program, SynthAndModelsPrint) {
  const std::string table = shell("faultsweep synth logs --rows 70 --seed 3").out;
  EXPECT_EQ(std::ranges::count(table, '\n'), 71);
  EXPECT_EQ(shell("faultsweep synth logs --rows 70 --seed 3").out, table);
  EXPECT_NE(shell("faultsweep synth logs --rows 70").out, table);
  EXPECT_EQ(shell("faultsweep synth bearings | grep -c fault").out, "115\n");
  EXPECT_EQ(shell("faultsweep synth logs > /dev/full").status, 1);
  EXPECT_THAT(shell("faultsweep models att_capsule").out, testing::ContainsRegex("routing_iterations +4 +1 to 32"));
}

TEST_F(Program, CheckPassesAndPinnedThreadsAreFreed) {
  const Result result = shell("OMP_PROC_BIND=true faultsweep check --device cpu");
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_THAT(result.out, HasSubstr(fmt::format("{} thread", available_threads())));
}

TEST_F(Program, CrossValidationScoresEveryRowOnce) {
  ASSERT_EQ(run("s.json --set data.folds=4 --out r").status, 0);
  const Json record = records("r").begin()->second;
  EXPECT_EQ(record.at("test_predictions").get<std::string>().size(), 460);
  const Json& faults = record.at("metrics").at("test").at("confusion").at(0);
  EXPECT_EQ(faults.at(0).get<int>() + faults.at(1).get<int>(), 115);
  EXPECT_GT(json("r/summary.json").at("best").at("metrics").at("test").at("g_mean").at("mean"), 0.6);
}

}  // namespace
}  // namespace faultsweep
