#include "harness/run/scheduler.h"

#include <nlohmann/json.hpp>

#include "harness/run/packer.h"
#include "harness/sweep/field.h"
#include "models/input_error.h"

namespace faultsweep {

/// Some jobs of one kind, known by their places in `trials`.
struct Scheduler::Round {
  std::span<const Trial> trials;
  Json request;  ///< What every job's request holds.
  /// Takes a last result, or with a null one the reason why there is none.
  std::function<void(const Trial&, const Json& result, const Lane&, const std::string& why)> finish;
  std::function<void(double)> progressed;
  std::deque<std::size_t> waiting = {};
  std::deque<std::size_t> alone = {};
};

Scheduler::Scheduler(const Dataset& dataset, const DeviceRequest& request, Stop stop, double trial_seconds)
    : dataset_(dataset), stop_(stop), trial_seconds_(trial_seconds) {
  auto first = std::make_unique<WorkerProcess>(dataset, request);
  const int count = request.device == "cuda" ? first->choice().hardware.visible : 1;
  const DeviceChoice choice = first->choice();
  lanes_.push_back({choice, std::move(first)});
  for (int gpu = 1; gpu < count; ++gpu) {
    auto worker = std::make_unique<WorkerProcess>(dataset, DeviceRequest{fmt::format("cuda:{}", gpu), request.threads});
    lanes_.push_back({worker->choice(), std::move(worker)});
  }
}

std::vector<DeviceChoice> Scheduler::devices() const {
  std::vector<DeviceChoice> all;
  for (const Lane& lane : lanes_) all.push_back(lane.choice);
  return all;
}

// A replacement must be on the same device, whatever `auto` would choose now.
bool Scheduler::start(Lane& lane) {
  if (std::exchange(lane.spoilt, false)) lane.worker.reset();
  try {
    if (lane.worker == nullptr)
      lane.worker = std::make_unique<WorkerProcess>(dataset_, DeviceRequest{lane.choice.name(), lane.choice.threads});
    return true;
  } catch (const std::exception& error) {
    const std::string message = fmt::format("{} is lost: {}", lane.choice.name(), error.what());
    if (lanes_.size() == 1) throw std::runtime_error(message);
    fmt::print(stderr, "note: {}\n", message);
    return false;
  }
}

void Scheduler::hand_out(Round& round) {
  const auto more = [&] { return !round.waiting.empty() || !round.alone.empty(); };
  for (auto lane = lanes_.begin(); lane != lanes_.end();)
    lane = more() && lane->held.empty() && !start(*lane) ? lanes_.erase(lane) : std::next(lane);

  // A lone worker gets enough that a free slot never waits for us. Several share the trials, one at a time.
  const std::size_t window = (lanes_.size() == 1 ? 4 : 1) * static_cast<std::size_t>(Packer::slots_on(device()));
  std::map<Lane*, Json> requests;
  for (bool sent = true; std::exchange(sent, false);) {
    for (Lane& lane : lanes_) {
      const bool last_try = !round.alone.empty();
      const bool room = lane.held.empty() || (!last_try && !lane.alone && !lane.spoilt && lane.held.size() < window);
      if (!more() || !room) continue;
      std::deque<std::size_t>& queue = last_try ? round.alone : round.waiting;
      const std::size_t id = queue.front();
      queue.pop_front();
      Json& request = requests[&lane].emplace_back(round.request);
      request.update({{"id", id}, {"key", round.trials[id].key}, {"seed", round.trials[id].seed}});
      request["params"] = json_of(round.trials[id].params);
      if (lane.held.empty()) lane.quiet = {};
      lane.held[id] = {};
      lane.alone = last_try;
      sent = true;
    }
  }
  for (const auto& [lane, list] : requests) lane->worker->channel().send(list);
}

void Scheduler::lose(Round& round, Lane& lane, const std::string& why, const std::function<bool(const Held&)>& at_fault,
                     bool may_retry) {
  fmt::print(stderr, "note: {}\n", why);
  lane.worker.reset();
  const auto held = std::exchange(lane.held, {});
  const bool unknown = std::ranges::none_of(held, [&](const auto& job) { return at_fault(job.second); });
  for (const auto& [id, job] : held) {
    if (!unknown && !at_fault(job)) {
      round.waiting.push_front(id);
    } else if (!lane.alone && (unknown || may_retry || job.had_company)) {
      round.alone.push_back(id);
    } else {
      round.finish(round.trials[id], nullptr, lane, why);
    }
  }
}

void Scheduler::hear(Round& round, Lane& lane) {
  const Json reply = lane.worker->channel().receive();
  lane.quiet = {};
  if (reply.is_null())
    return lose(round, lane, "the worker died: " + lane.worker->stop(),
                [](const Held& job) { return job.running.has_value(); }, true);
  const std::size_t id = reply.at("id");
  if (!reply.contains("result")) {
    Held& job = lane.held.at(id);
    job.done = reply.at("progress");
    if (!job.running) job.running.emplace();
    for (auto& [other_id, other] : lane.held) {
      if (other_id != id && other.running) job.had_company = other.had_company = true;
    }
    return;
  }
  const bool had_company = lane.held.extract(id).mapped().had_company;
  const Json& result = reply.at("result");
  // On a GPU any failure may have spoilt the context, or come from a context that another trial spoilt.
  const bool failed = result.contains("error");
  const bool suspect = failed && (lane.choice.gpu || result.at("error") == kOutOfMemory);
  lane.spoilt |= suspect;
  if (failed && !lane.alone && (suspect || had_company)) return round.alone.push_back(id);
  round.finish(round.trials[id], result, lane, "");
}

// A trial that checks its budget ends itself at the limit. This is for one that does not.
void Scheduler::end_if_hung(Round& round, Lane& lane) {
  if (trial_seconds_ == 0 || lane.held.empty()) return;
  const double patience = 1.1 * trial_seconds_ + 2;
  const auto overdue = [&](const Held& job) { return job.running && job.running->seconds() > patience; };
  if (lane.quiet.seconds() > patience + 1 ||
      std::ranges::any_of(lane.held, [&](const auto& job) { return overdue(job.second); }))
    lose(round, lane, timeout_message(trial_seconds_) + ", so its worker was ended", overdue, false);
}

void Scheduler::exchange(Round& round) {
  round.request["seconds"] = trial_seconds_;
  while (stop_.reason() == nullptr) {
    hand_out(round);
    std::vector<Channel*> busy;
    for (Lane& lane : lanes_) {
      if (!lane.held.empty()) busy.push_back(&lane.worker->channel());
    }
    if (busy.empty()) return;
    const std::set<Channel*> ready = Channel::wait_for(busy, 0.1);
    double done = 0;
    for (Lane& lane : lanes_) {
      if (lane.worker != nullptr && ready.contains(&lane.worker->channel())) hear(round, lane);
      end_if_hung(round, lane);
      for (const auto& [id, job] : lane.held) done += job.done;
    }
    round.progressed(done);
  }
  for (Lane& lane : lanes_) {
    lane.worker.reset();
    lane.held.clear();
  }
}

void Scheduler::run(std::span<const Trial> trials, const Listener& listener) {
  const auto finish = [&](const Trial& trial, const Json& result, const Lane& lane, const std::string& why) {
    if (lanes_.size() > 1) gpu_of_[trial.key] = *lane.choice.gpu;
    if (!result.is_null()) return listener.finished(trial, result);
    Json record = new_record(trial, dataset_, lane.choice);
    mark_failed(record, why);
    listener.finished(trial, record);
  };
  Round round{trials, {{"job", "trial"}}, finish, listener.progressed};
  for (std::size_t id = 0; id < trials.size(); ++id) round.waiting.push_back(id);
  exchange(round);
}

Json Scheduler::serve(const Trial& trial, const std::filesystem::path& path, bool if_at_hand) {
  // The first lane gets the job, and the one that ran the trial may still hold its model.
  if (gpu_of_.contains(trial.key))
    lanes_.sort([&, gpu = gpu_of_.at(trial.key)](const Lane& a, const Lane& b) {
      return a.choice.gpu == gpu && b.choice.gpu != gpu;
    });
  Json timing;
  const auto finish = [&](const Trial&, const Json& result, const Lane&, const std::string& why) {
    timing = result.is_null() ? Json{{"error", why}} : result;
  };
  // As bytes, since a folder's name need not be UTF-8.
  Round round{
      {&trial, 1},
      {{"job", "serve"}, {"path", std::vector(path.native().begin(), path.native().end())}, {"if_at_hand", if_at_hand}},
      finish,
      [](double) {},
      {0}};
  exchange(round);
  return timing;
}

}  // namespace faultsweep
