// Whatever happens during a night, no finished work is lost and no wrong number is reported.
#include <nlohmann/json.hpp>

#include "harness/compare/differences.h"
#include "kernels/random_stream.h"
#include "kernels/stopwatch.h"
#include "tests/support/property.h"
#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Nights : public InWorkspace {
 protected:
  Nights() {
    write("s.json", R"({"data": {"synthetic": "bearings"}, "params": {"model": "abc_oselm", "cycles": 10}, "stages": [
        {"name": "it's a size", "grid": {"hidden_nodes": [1, 4, 8, 12]}}, {"name": "rows", "grid": {"resample": ["mixed", "balanced"]}}]})");
  }
  Result run(const std::string& arguments) const { return shell("faultsweep run s.json --device cpu " + arguments); }
  void expect_as_one_run(const std::string& results) const {
    run("--out whole");
    EXPECT_EQ(metrics_in(results), metrics_in("whole"));
    EXPECT_EQ(json(results + "/summary.json").at("complete"), true);
    EXPECT_EQ(json(results + "/summary.json").at("best").at("metrics"),
              json("whole/summary.json").at("best").at("metrics"));
    EXPECT_EQ(read(results + "/best.model"), read("whole/best.model"));
    EXPECT_TRUE(std::filesystem::exists(folder / results / "report.html"));
  }
};

TEST_F(Nights, KilledAtAnyMomentItLeavesWholeFilesAndEndsAsOneRun) {
  const Stopwatch watch;
  run("--out whole");
  const double seconds = watch.seconds();
  RandomStream stream({0, Purpose::kCases});
  for (int kill = 0; kill < 20; ++kill) {
    shell(fmt::format("timeout -s KILL {:.4f} faultsweep run s.json --device cpu --out r",
                      0.001 + stream.uniform(0, seconds) * (kill + 1) / 30));
    std::filesystem::create_directories(folder / "r");
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "r"))
      EXPECT_TRUE(entry.path().extension() != ".json" || Json::accept(read(entry.path()))) << entry.path();
  }
  EXPECT_EQ(run("--out r").status, 0);
  expect_as_one_run("r");
}

TEST_F(Nights, ASignalOrATimeLimitStopsItAndReportsWhatThereIs) {
  const std::string endless =
      R"(faultsweep run s.json --device cpu --threads 1 --out r --set 'stages.0.grid={"cycles": [1, 1000000], "sources": [100]}')";
  const auto signalled = [&](const char* signal) {
    return fmt::format(
        "rm -rf r; timeout 600 {} & until [ $(ls r/trials | wc -l) = 3 ]; do sleep 0.01; done; kill -{} $!; wait $!",
        endless, signal);
  };
  for (const std::string& command : {signalled("INT"), signalled("TERM"), endless + " --time-limit 0.5s"}) {
    const Result result = shell(command);
    EXPECT_EQ(result.status, 3) << result.error;
    const Json summary = json("r/summary.json");
    EXPECT_EQ(summary.at("complete"), false);
    EXPECT_EQ(summary.at("configurations").at(0).at("status"), "ok");
    EXPECT_EQ(summary.at("configurations").at(1).at("status"), "unfinished");
    EXPECT_EQ(records("r").size(), 3);
    EXPECT_THAT(read("r/report.html"), HasSubstr("incomplete"));
  }
}

TEST_F(Nights, ADiskThatTakesNoMoreIsAnErrorThatLosesNothing) {
  run("--out r --stage \"it's a size\"");
  const auto before = records("r");
  const Result result = shell("trap '' XFSZ; ulimit -f 2; faultsweep run s.json --device cpu --out r 2>&1 | tail -1");
  EXPECT_THAT(result.out, HasSubstr("cannot write"));
  EXPECT_EQ(records("r"), before);
  EXPECT_EQ(shell("find r -name '*.partial'").out, "");
  EXPECT_THAT(run("--out r").out, HasSubstr("6 trials ran, 12 reused"));
}

TEST_F(Nights, NeitherAnEarlierWinnerNorAnotherTrialsRecordPassesForThisOnes) {
  run("--out r");
  const auto all = records("r");
  write("r/trials/" + all.begin()->first, all.rbegin()->second.dump());
  EXPECT_THAT(run("--out r").error, HasSubstr(all.begin()->first + " is damaged"));
  shell(R"(faultsweep run s.json --device cpu --out r --set params.cycles=1000000 &
           until grep -q '"complete": false' r/summary.json; do sleep 0.01; done; kill -KILL $!)");
  EXPECT_FALSE(std::filesystem::exists(folder / "r/best.model"));
  EXPECT_FALSE(std::filesystem::exists(folder / "r/report.html"));
}

TEST_F(Nights, AFreshRunThatIsCutShortGoesOnWithoutTheOldRecords) {
  run("--out r");
  const auto before = records("r");
  const std::string cut_short = "--out r --fresh --set params.cycles=1000000 --set params.sources=100 --time-limit 0.1";
  EXPECT_EQ(run(cut_short).status, 3);
  EXPECT_EQ(json("r/replaced/" + before.begin()->first), before.begin()->second);
  EXPECT_THAT(run("--out r").out, HasSubstr("18 trials ran, 0 reused"));
  run(cut_short + " --stage \"it's a size\"");
  EXPECT_THAT(run("--out r").out, HasSubstr("12 trials ran, 6 reused"));
}

TEST_F(Nights, QueuedJobsMakeOldResultsIncompleteAndRefusedOnesChangeNothing) {
  run("--out r");
  const auto before = records("r");
  const auto submit = [&](const char* sbatch, const char* flags) {
    write("bin/sbatch", fmt::format("#!/bin/sh\ncat > /dev/null; {}\n", sbatch));
    for (const char* silent : {"bin/scontrol", "bin/scancel"}) write(silent, "#!/bin/sh\n");
    return shell(fmt::format("chmod +x bin/*; PATH=$PWD/bin:$PATH faultsweep submit s.json --device cpu --out r {}",
                             flags))
        .status;
  };
  for (const char* refusing : {"exit 1", "case $1 in *:report) exit 1 ;; esac; echo 7"}) {
    EXPECT_EQ(submit(refusing, "--fresh"), 2);
    EXPECT_EQ(records("r"), before);
    expect_as_one_run("r");
  }
  EXPECT_EQ(submit("echo 7", ""), 0);
  EXPECT_FALSE(std::filesystem::exists(folder / "r/best.model"));
  EXPECT_THAT(shell("faultsweep report r; faultsweep compare whole r").out, HasSubstr("incomplete"));
  EXPECT_EQ(submit("echo 7", "--wait"), 1);
}

TEST_F(Nights, ATrialPastItsTimeoutFailsAlone) {
  const Result result = run(
      R"(--out r --set seeds=[0] --set 'stages=[{"grid": {"cycles": [1000000, 1], "sources": [100]}}]' --trial-timeout 0.5)");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.error, HasSubstr("cycles=1000000 seed=0: it ran past the trial timeout of 0.5 s"));
  EXPECT_EQ(json("r/summary.json").at("best").at("params").at("cycles"), 1);
}

TEST_F(Nights, ShardsShareTheTrialsAndWaitBetweenStages) {
  const Result first = run("--out r --shard 0/3");
  EXPECT_EQ(first.status, 3);
  EXPECT_THAT(first.out, AllOf(HasSubstr("4 trials ran"), HasSubstr("other shards")));
  shell(
      "for round in 1 2; do for shard in 0 1 2; do faultsweep run s.json --device cpu --out r --shard $shard/3 & done; "
      "wait; done");
  expect_as_one_run("r");
  EXPECT_EQ(run("--out r --shard 0/3 --fresh").status, 2);
  for (const char* shard : {"3/3", "1", "-1/2", "0/0", "a/b"})
    EXPECT_EQ(run(fmt::format("--shard={}", shard)).status, 2) << shard;
}

TEST_F(Nights, SlurmRunsChainedArraysWithinItsLimitAndSurvivesARequeue) {
  if (shell("PATH=$PATH:/usr/sbin command -v slurmctld && [ $(id -u) = 0 ]").status != 0)
    GTEST_SKIP() << "this needs root, and Slurm from `scripts/install-packages slurm`";
  const Result result = shell("'" SOURCE "/tests/harness/on_slurm.sh'");
  ASSERT_EQ(result.status, 0) << result.out << result.error;
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("s:it's a size, in 3 shards"), HasSubstr("s:rows, in 3 shards"), HasSubstr("Restarts=1"),
                    HasSubstr("Comment=passed through"), HasSubstr("nothing is left queued")));
  expect_as_one_run("r 100%j");
}

TEST_F(Nights, CompareFindsDropsAndMissingResultsAndWillNotMixDataOrHardware) {
  run("--out old");
  const auto compare = [&](const std::function<void(Json&)>& change, const std::string& flags = "") {
    Json summary = json("old/summary.json");
    change(summary);
    write("new/summary.json", summary.dump());
    const Result result = shell("faultsweep compare old new " + flags);
    return fmt::format("{} {}{}", result.status, result.out, result.error);
  };
  const auto shift = [](Json& statistic, double times, double plus) {
    statistic["mean"] = statistic["mean"].get<double>() * times + plus;
    for (Json& value : statistic["values"]) value = value.get<double>() * times + plus;
  };
  const auto slower = [&](Json& summary) {
    for (Json& entry : summary["configurations"]) shift(entry["timing"]["evaluations_per_s"], 1 / 1.2, 0);
  };
  const auto elsewhere = [&](Json& summary) {
    slower(summary);
    summary["hardware"] = {"another"};
  };
  const auto other_data = [](Json& summary) { summary["data"]["hash"] = "other"; };
  const auto is = [](char status, const char* text) {
    return AllOf(testing::StartsWith(std::string(1, status)), HasSubstr(text));
  };
  EXPECT_THAT(compare([](Json&) {}), is('0', "36 scores compared"));
  EXPECT_THAT(
      compare([&](Json& summary) { shift(summary["configurations"][2]["metrics"]["test"]["macro_f1"], 1, -0.03); }),
      is('1', "hidden_nodes=8: test macro_f1 fell"));
  EXPECT_THAT(compare(slower), is('1', "takes 20% longer"));
  EXPECT_THAT(compare(slower, "--slowdown 0.25"), is('0', "+20.0%"));
  EXPECT_THAT(compare([](Json& summary) { summary["configurations"].erase(1); }),
              is('1', "missing: it's a size: model=abc_oselm hidden_nodes=4"));
  EXPECT_THAT(compare([](Json& summary) { summary["complete"] = false; }), is('1', "incomplete"));
  EXPECT_THAT(compare(elsewhere), is('0', "speeds not compared"));
  EXPECT_THAT(compare(elsewhere, "--across-hardware"), is('1', "slower"));
  EXPECT_THAT(compare(other_data), is('2', "different data"));
  EXPECT_THAT(compare(other_data, "--across-data"), is('0', "No regression"));
}

TEST(Differences, AChangeWithinTheNoiseIsNotARegression) {
  const auto faults = [](const Measured& before, const Measured& after, bool is_bench) {
    Results old_results{is_bench, true, "", "f1", "", "", "", {{"a", before}}, {}};
    Results new_results = old_results;
    new_results.results[0].second = after;
    return differences(old_results, new_results, {}).faults.size();
  };
  const auto scored = [](double a, double b, double c) {
    return Measured{"m", true, {{"f1", {(a + b + c) / 3, {{0, a}, {1, b}, {2, c}}, 0.06}}}};
  };
  EXPECT_EQ(faults(scored(0.5, 0.6, 0.7), scored(0.65, 0.5, 0.56), false), 0);
  EXPECT_EQ(faults(scored(0.5, 0.6, 0.7), scored(0.47, 0.57, 0.67), false), 1);
  EXPECT_EQ(faults(scored(0.5, 0.6, 0.7), scored(0, 0, 0.7), false), 1);
  const auto timed = [](std::vector<double> seconds) { return Measured{"m", false, {}, std::move(seconds)}; };
  EXPECT_EQ(faults(timed({1, 1.2, 1.4}), timed({1.2, 1.3, 1.5}), true), 0);
  EXPECT_EQ(faults(timed({1, 1.01, 1.4}), timed({1.2, 1.21, 1.5}), true), 1);
}

TEST(Differences, ASlowdownOfPartOfARunIsNotItsOwnNoise) {
  expect_property([] {
    const int models = *rc::gen::inRange(1, 13);
    const int count = models * *rc::gen::inRange(1, 4);
    const int slowed = *rc::gen::inRange(0, count + 1);
    const auto seeds = *rc::gen::inRange<std::size_t>(1, 4);
    Results before{false, true, "", "f1", "", "", "", {}, {}};
    for (int i = 0; i < count; ++i)
      before.results.emplace_back(
          std::to_string(i),
          Measured{.family = std::to_string(i % models), .seconds = std::vector(seeds, 1.0), .fit_seconds = 1});
    Results after = before;
    for (int i = 0; i < count; ++i) {
      const double factor = i < slowed ? *rc::gen::inRange(3, 100) : 1;
      for (double& seconds : after.results[i].second.seconds) seconds *= factor * *rc::gen::inRange(95, 106) / 100;
    }
    RC_ASSERT(differences(before, after, {}).faults.empty() == (slowed == 0));
  });
}

TEST_F(Nights, TheNightlyScriptGatesOnTheLastGoodNight) {
  const auto night = [&](const std::string& flags) {
    return shell("FAULTSWEEP=faultsweep '" SOURCE "/scripts/nightly' n --sweep s.json " + flags + " -- --scores-only")
        .status;
  };
  const auto link = [&](const char* name) { return std::filesystem::read_symlink(folder / "n" / name); };
  EXPECT_EQ(night("--device cpu -- --scores-onyl"), 1);
  EXPECT_EQ(night("--device cpu"), 0);
  EXPECT_THAT(read("n/latest/nightly.log"), HasSubstr("no earlier night was compared"));
  EXPECT_EQ(night("--device cpu"), 0);
  EXPECT_THAT(read("n/latest/nightly.log"), AllOf(HasSubstr("18 trials ran, 0 reused"), HasSubstr("No regression")));
  const auto good = link("latest");
  EXPECT_EQ(night("--device cpu --set params.ridge_c=1e-6"), 1);
  EXPECT_EQ(night("--device cpu --time-limit=0.001"), 1);
  EXPECT_EQ(night("--device cpu --set seeds=[0]"), 1);
  EXPECT_THAT(
      shell("FAULTSWEEP=faultsweep '" SOURCE "/scripts/nightly' n --sweep s.json --device cpu --threads 77").error,
      HasSubstr("other hardware"));
  EXPECT_EQ(night("--device cuda:99"), 1);
  EXPECT_EQ(night("--device auto"), 2);
  EXPECT_EQ(link("last-good"), good);
  EXPECT_NE(link("latest"), good);
  EXPECT_THAT(read("n/figures/trend-scores.svg"), HasSubstr(good.string()));
  shell("cp -rL n copy && rm -r n && mv copy n");
  EXPECT_EQ(night("--device cpu"), 1);
}

}  // namespace
}  // namespace faultsweep
