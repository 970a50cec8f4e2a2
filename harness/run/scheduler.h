#pragma once

#include <deque>
#include <list>

#include "harness/run/stop.h"
#include "harness/run/trial.h"
#include "harness/run/worker_process.h"

namespace faultsweep {

/// Feeds trials to a worker on each device. A worker that dies or hangs is replaced, and a trial that fails in company
/// is tried again alone.
class Scheduler {
 public:
  struct Listener {
    std::function<void(const Trial&, const Json& record)> finished;
    /// The sum of the shares done of the trials in hand.
    std::function<void(double)> progressed;
  };

  /// A `trial_seconds` of 0 means no limit.
  Scheduler(const Dataset& dataset, const DeviceRequest& request, Stop stop = Stop(), double trial_seconds = 0);

  /// The first device. All are of its kind.
  const DeviceChoice& device() const { return lanes_.front().choice; }
  std::vector<DeviceChoice> devices() const;
  const Stop& stop() const { return stop_; }

  /// Each trial ends with one call to `finished`, unless a stop comes first.
  void run(std::span<const Trial> trials, const Listener& listener);

  /// Times a trial's model with nothing else running, and saves it at `path`. With an empty path it is not saved, and
  /// with `if_at_hand` not fitted again. Returns keys for its timing, or {"error"}, or null after a stop.
  Json serve(const Trial& trial, const std::filesystem::path& path = {}, bool if_at_hand = false);

 private:
  struct Held {
    double done = 0;
    std::optional<Stopwatch> running = {};
    bool had_company = false;
  };
  struct Lane {
    DeviceChoice choice;
    std::unique_ptr<WorkerProcess> worker;
    std::map<std::size_t, Held> held = {};
    Stopwatch quiet = {};
    bool alone = false;   ///< What it holds is on its last try.
    bool spoilt = false;  ///< To be replaced once it holds nothing.
  };
  struct Round;

  void exchange(Round& round);
  void hand_out(Round& round);
  bool start(Lane& lane);
  void hear(Round& round, Lane& lane);
  /// Ends a worker. Of the jobs that it held, those at fault go on alone or fail, and the others wait again.
  void lose(Round& round, Lane& lane, const std::string& why, const std::function<bool(const Held&)>& at_fault,
            bool may_retry);
  void end_if_hung(Round& round, Lane& lane);

  const Dataset& dataset_;
  Stop stop_;
  double trial_seconds_;
  std::list<Lane> lanes_;
  std::map<std::string, int> gpu_of_;  ///< Where each trial ran, if there are several.
};

}  // namespace faultsweep
