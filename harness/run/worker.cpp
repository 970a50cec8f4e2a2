#include "harness/run/worker.h"

#include <nlohmann/json.hpp>

#include "baselines/registry.h"
#include "harness/files.h"
#include "harness/model/model_file.h"
#include "harness/run/kept_states.h"
#include "harness/run/packer.h"
#include "harness/run/trial.h"
#include "harness/sweep/field.h"
#include "kernels/cases/self_test.h"
#include "kernels/stopwatch.h"

namespace faultsweep {
namespace {

/// Runs `work`, and returns why it failed if it did.
std::optional<std::string> failure_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const std::bad_alloc&) {
    return kOutOfMemory;
  } catch (const std::exception& error) {
    return error.what();
  }
}

class Worker {
 public:
  Worker(Channel& channel, const Dataset& dataset, const DeviceChoice& choice)
      : channel_(channel), dataset_(dataset), choice_(choice), packer_(choice) {}

  void accept(const Json& requests) {
    std::vector<Packer::Job> jobs;
    for (const Json& request : requests) {
      Trial trial{request.at("key"), declared_params(request.at("params")), request.at("seed")};
      const Index bytes = model_named(trial.params.text("model")).bytes(trial.params, dataset_.training);
      jobs.push_back(
          {static_cast<std::size_t>(bytes), [this, request, bytes, trial = std::move(trial)](Packer::Slot& slot) {
        const Budget budget = begin(request.at("id"), request.at("seconds"));
        Json reply = {{"id", request.at("id")}};
        reply["result"] =
            request.at("job") == "serve" ? serve(trial, request, budget, slot) : run(trial, bytes, budget, slot);
        channel_.send(reply);
      }});
    }
    packer_.add(std::move(jobs));
  }

 private:
  /// Says that a job has started. Its budget reports its progress, and throws once it has taken `seconds`.
  Budget begin(Index id, double seconds) {
    constexpr double kSecondsBetweenReports = 0.25;
    channel_.send({{"id", id}, {"progress", 0}});
    return {1, [this, id, seconds, running = Stopwatch(), since_report = Stopwatch()](double done) mutable {
      if (since_report.seconds() < kSecondsBetweenReports) return true;
      if (seconds > 0 && running.seconds() > seconds) throw std::runtime_error(timeout_message(seconds));
      channel_.send({{"id", id}, {"progress", done}});
      since_report = {};
      return true;
    }};
  }

  Json run(const Trial& trial, Index bytes, const Budget& budget, Packer::Slot& slot) {
    constexpr double kQuickFit = 0.005;  // Fitting these again is cheaper than keeping them all.
    Json record = new_record(trial, dataset_, choice_);
    const auto failure = failure_of([&] {
      // The estimate is generous, so only a trial far over is refused untried.
      const auto free_bytes = static_cast<Index>(choice_.hardware.free_bytes);
      if (bytes > 2 * free_bytes)
        throw std::runtime_error(
            fmt::format("it needs about {} MiB, and {} MiB are free", bytes >> 20, free_bytes >> 20));
      const Fitted fitted = fit_and_score(trial, dataset_, slot.device(), budget, record);
      if (fitted.fit_seconds > kQuickFit) kept_.offer(trial.key, fitted.merit, fitted.classifier->state());
    });
    if (failure) mark_failed(record, *failure);
    record["timing"]["concurrent_trials"] = slot.company();
    return record;
  }

  Json serve(const Trial& trial, const Json& request, const Budget& budget, Packer::Slot& slot) {
    Json result = Json::object();
    const auto failure = failure_of([&] {
      auto state = kept_.find(trial.key);
      if (state == nullptr && request.at("if_at_hand")) return;
      if (state == nullptr) {
        const auto classifier = model_named(trial.params.text("model")).make(slot.device(), trial.params, trial.seed);
        classifier->fit(dataset_.training, budget);
        state = std::make_shared<State>(classifier->state());
      }
      if (const std::vector<char> path = request.at("path"); !path.empty())
        write_file({path.begin(), path.end()}, model_bytes(SavedModel::of(trial.params, trial.seed, dataset_, *state)));
      result = measure_serving(trial, *state, dataset_, slot.device());
    });
    return failure ? Json{{"error", *failure}} : result;
  }

  Channel& channel_;
  const Dataset& dataset_;
  DeviceChoice choice_;
  KeptStates kept_;
  Packer packer_;
};

}  // namespace

std::string timeout_message(double seconds) { return fmt::format("it ran past the trial timeout of {} s", seconds); }

void work(Channel& channel, const Dataset& dataset, const DeviceRequest& request) {
  DeviceChoice choice;
  const auto failure = failure_of([&] {
    choice = choose_device(request);
    if (choice.gpu)
      require_agreement(*choice.open(), [](const OpCase& op_case) { return op_case.use == Use::kStartUp; });
  });
  if (failure) return channel.send({{"error", *failure}, {"usage", !choice.gpu}});
  channel.send({{"gpu", choice.gpu ? Json(*choice.gpu) : Json()},
                {"hardware", choice.hardware.name},
                {"visible", choice.hardware.visible},
                {"reason", choice.reason}});
  Worker worker(channel, dataset, choice);
  for (Json requests = channel.receive(); !requests.is_null(); requests = channel.receive()) worker.accept(requests);
}

}  // namespace faultsweep
