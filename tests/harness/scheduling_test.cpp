#include <csignal>
#include <fstream>
#include <latch>
#include <nlohmann/json.hpp>

#include "harness/run/coordinator.h"
#include "harness/run/packer.h"
#include "tests/emulator/emulator.h"
#include "tests/models/toy_data.h"
#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

using testing::Each;
using testing::HasSubstr;

DeviceChoice cpu_with(int threads, std::size_t free_bytes) { return {std::nullopt, threads, {"", free_bytes}, ""}; }

TEST(Packer, RunsJobsSideBySideWithAThreadEach) {
  std::latch started(3);
  std::latch measured(3);
  std::array<int, 3> threads{};
  std::array<int, 3> company{};
  {
    Packer packer(cpu_with(3, 1000));
    std::vector<Packer::Job> jobs(3);
    for (int job = 0; job < 3; ++job) {
      jobs[job] = {10, [&, job](Packer::Slot& slot) {
        started.arrive_and_wait();
        threads[job] = slot.device().threads;
        company[job] = slot.company();
        measured.arrive_and_wait();
      }};
    }
    packer.add(jobs);
  }
  EXPECT_THAT(threads, Each(1));
  EXPECT_THAT(company, Each(3));
}

TEST(Packer, RunsJobsThatFillTheMemoryAloneWithEveryThread) {
  std::vector<std::pair<int, int>> seen;
  const auto note = [&](Packer::Slot& slot) { seen.emplace_back(slot.device().threads, slot.company()); };
  Packer(cpu_with(3, 1000)).add({{600, note}, {5000, note}, {600, note}});
  EXPECT_EQ(seen, std::vector(3, std::pair(3, 1)));
}

Dataset toy_dataset() { return {{toy_data(false), toy_rows(false, 20, 2)}, "toy", "hash"}; }

std::vector<Trial> toy_trials(int count, const Params& changes = {}) {
  std::vector<Trial> trials(count);
  for (int seed = 0; seed < count; ++seed)
    trials[seed] = {std::to_string(seed), toy_params(model_named("abc_oselm"), changes),
                    static_cast<std::uint32_t>(seed)};
  return trials;
}

pid_t worker_id() {
  pid_t worker = 0;
  std::ifstream("/proc/thread-self/children") >> worker;
  return worker;
}

void kill_worker(int signal = SIGKILL) {
  const pid_t worker = worker_id();
  ASSERT_GT(worker, 0);
  kill(worker, signal);
}

/// Each trial's metrics, or its error.
std::map<std::string, Json> results_of(Scheduler& scheduler, const std::vector<Trial>& trials,
                                       const std::function<void(double)>& progressed = [](double) {}) {
  std::map<std::string, Json> results;
  const auto finished = [&](const Trial& trial, const Json& record) {
    EXPECT_TRUE(results.emplace(trial.key, record.at(record.at("status") == "ok" ? "metrics" : "error")).second);
  };
  scheduler.run(trials, {finished, progressed});
  return results;
}

TEST(Scheduler, RetriesWhatADeadWorkerHadInHand) {
  const Dataset dataset = toy_dataset();
  Scheduler scheduler(dataset, {"cpu", 2});
  const std::vector<Trial> trials = toy_trials(30);
  const auto undisturbed = results_of(scheduler, trials);
  int replies = 0;
  const auto disturbed = results_of(scheduler, trials, [&](double) {
    if (++replies == 3) kill_worker();
  });
  EXPECT_EQ(undisturbed.size(), 30);
  EXPECT_EQ(disturbed, undisturbed);
}

TEST(Scheduler, ATrialThatAlwaysKillsItsWorkerFailsAlone) {
  const Dataset dataset = toy_dataset();
  Scheduler scheduler(dataset, {"cpu", 2});
  std::vector<Trial> trials = toy_trials(3);
  trials[1].params["cycles"] = Index{1000000};
  trials[1].params["sources"] = Index{200};
  // Only the endless trial reports its progress.
  const auto results = results_of(scheduler, trials, [](double under_way) {
    if (under_way > 0) kill_worker();
  });
  EXPECT_THAT(results.at("1").get<std::string>(), HasSubstr("the worker died"));
  EXPECT_TRUE(results.at("0").contains("test") && results.at("2").contains("test"));
}

TEST(Scheduler, AWorkerOnAnEmulatedGpuGivesTheCpusPredictions) {
  const Dataset dataset = toy_dataset();
  const std::vector<Trial> trial = toy_trials(1, {{"resample", std::string("mixed")}});
  const auto confusion_on = [&](const std::string& device, const char* kind) {
    Scheduler scheduler(dataset, {device, 1});
    EXPECT_EQ(scheduler.device().kind(), kind);
    EXPECT_GT(scheduler.serve(trial[0]).at("single_row_latency_us"), 0);
    return results_of(scheduler, trial).at("0").at("test").at("confusion");
  };
  EXPECT_EQ(confusion_on("auto", "cuda"), confusion_on("cpu", "cpu"));
  EXPECT_THAT(refusal_of([&] { Scheduler(dataset, {"cuda:1", 1}); }), HasSubstr("no GPU 1"));
}

TEST(Scheduler, AWorkerThatHangsIsEndedAndOnlyTheTrialThatHangsAgainFails) {
  const Dataset dataset = toy_dataset();
  Scheduler scheduler(dataset, {"cpu", 1}, Stop(), 0.7);
  std::vector<Trial> trials = toy_trials(3);
  trials[1].params["cycles"] = Index{1000000};
  trials[1].params["sources"] = Index{200};
  const auto results = results_of(scheduler, trials, [](double under_way) {
    if (under_way > 0) kill_worker(SIGSTOP);
  });
  EXPECT_THAT(results.at("1").get<std::string>(), HasSubstr("its worker was ended"));
  EXPECT_TRUE(results.at("0").contains("test") && results.at("2").contains("test"));
}

TEST(Scheduler, SpreadsTrialsOverEveryGpuAndStopsAtOneThatDisagrees) {
  const Dataset dataset = toy_dataset();
  emulator::gpus = 2;
  {
    Scheduler scheduler(dataset, {"cuda", 1});
    std::set<std::string> used;
    scheduler.run(toy_trials(4, {{"cycles", Index{1}}}), {[&](const Trial&, const Json& record) {
      EXPECT_EQ(record.at("status"), "ok");
      used.insert(record.at("provenance").at("device"));
    }, [](double) {}});
    EXPECT_THAT(used, testing::ElementsAre("emulator 0", "emulator 1"));
  }
  emulator::gpus = 1;
  emulator::product_error = 0.01F;
  EXPECT_THAT([&] { Scheduler(dataset, {"auto", 1}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("disagree on matmul")));
  emulator::product_error = 0;
}

TEST(Scheduler, ATrialThatFailsOnAGpuIsTriedAloneByANewWorkerAndSpoilsNoOther) {
  const Dataset dataset = toy_dataset();
  Scheduler scheduler(dataset, {"cuda", 1});
  std::vector<Trial> trials = toy_trials(2, {{"cycles", Index{1}}});
  trials[0].params["hidden_nodes"] = Index{2000};
  trials[0].params["sources"] = Index{4096};
  std::map<std::string, Json> records;
  std::set<pid_t> workers = {worker_id()};
  scheduler.run(trials, {[&](const Trial& trial, const Json& record) {
    records[trial.key] = record;
    workers.insert(worker_id());
  }, [](double) {}});
  EXPECT_THAT(records.at("0").at("error").get<std::string>(), HasSubstr("it needs about"));
  EXPECT_EQ(records.at("0").at("timing").at("concurrent_trials"), 1);
  EXPECT_EQ(records.at("1").at("status"), "ok");
  EXPECT_EQ(workers.size(), 2);
}

TrialOutcome outcome_with(double validation, const char* status = "ok", const char* hardware = "one") {
  Json record = {
      {"status", status}, {"error", "why"}, {"notes", Json::array()}, {"provenance", {{"device", hardware}}}};
  for (const char* part : kPartNames) {
    for (const char* name : kMetricNames)
      record["metrics"][part][name] = part == kPartNames[kValidation] ? validation : 1 - validation;
  }
  for (const char* name : kTimingNames) record["timing"][name] = 1;
  return TrialOutcome(record);
}

TEST(Outcomes, TheWinnerIsBestOnValidationAndHasAllItsSeeds) {
  const std::vector<TrialOutcome> trials = {outcome_with(0.1), outcome_with(0.2),
                                            outcome_with(0.4), outcome_with(0.6, "ok", "another"),
                                            outcome_with(0.9), outcome_with(0.9, "failed")};
  StageOutcome stage{"stage"};
  for (std::size_t first = 0; first < trials.size(); first += 2)
    stage.configurations.push_back({{}, {}, {&trials[first], &trials[first + 1]}});
  EXPECT_THAT(ranking(stage, {0, 1, 2}, kObjectives[0], 3), testing::ElementsAre(1, 0));
  EXPECT_EQ(stage.configurations[1].best_trial(kObjectives[0]), 1);
  EXPECT_NEAR(stage.configurations[1].metric(kTest, "accuracy").sd, std::sqrt(0.02), 1e-12);
  EXPECT_EQ(stage.configurations[0].timing(0).n, 2);
  EXPECT_EQ(stage.configurations[1].timing(0).n, 0);
}

TEST(JsonText, AnUndefinedNumberIsNull) {
  EXPECT_EQ(json_text({kUndefined, -std::numeric_limits<double>::infinity(), 1.5}), "[null,null,1.5]");
}

}  // namespace
}  // namespace faultsweep
