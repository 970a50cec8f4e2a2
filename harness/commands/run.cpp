#include <charconv>

#include "harness/commands/checked_run.h"
#include "harness/run/coordinator.h"
#include "harness/run/summary.h"

namespace faultsweep {
namespace {

Shard parse_shard(const std::string& text) {
  Shard shard;
  if (text.empty()) return shard;
  const char* end = text.data() + text.size();
  const auto [slash, error] = std::from_chars(text.data(), end, shard.index);
  shard.count = 0;
  if (error != std::errc() || *slash != '/' || std::from_chars(slash + 1, end, shard.count).ptr != end ||
      shard.index >= shard.count)
    throw InputError("--shard: found {}, but it must be I/N with I from 0 to N - 1, such as 0/4", quote(text));
  return shard;
}

/// The records that --fresh replaces: all but those that only the stages which do not run are using.
std::vector<std::string> replaced_keys(const CheckedRun& run) {
  std::vector<std::string> keys = run.store.keys();
  const auto last = run.stages.size() < run.sweep.stages.size() ? run.last_run() : std::nullopt;
  if (!last) return keys;
  std::map<std::string, bool> runs_again;
  for (const StageOutcome& stage : last->stages) {
    const bool runs =
        std::ranges::any_of(run.stages, [&](std::size_t index) { return run.sweep.stages[index].name == stage.name; });
    for (const ConfigurationOutcome& result : stage.configurations) {
      for (const std::string& key : result.keys) runs_again[key] |= runs;
    }
  }
  std::erase_if(keys, [&](const std::string& key) { return runs_again.contains(key) && !runs_again.at(key); });
  return keys;
}

}  // namespace

ExitStatus run_command(const RunOptions& options) {
  const Stopwatch watch;
  const Stop stop(options.time_limit);
  const Shard shard = parse_shard(options.shard);
  if (options.fresh && shard.count > 1)
    throw InputError(
        "--fresh does not go with --shard, since a shard cannot tell another's new records from old ones; give the "
        "shards a new --out");
  const CheckedRun run(options);
  if (options.dry_run) {
    run.print();
    return kDone;
  }

  Scheduler scheduler(run.dataset, options.device, stop, options.trial_timeout);
  if (!scheduler.device().gpu) run.require_cpu();
  Stop::catch_signals();
  run.store.claim();
  // Or, if this run were cut short, the next would take old records for its own.
  if (options.fresh) run.store.set_aside(replaced_keys(run));
  Coordinator coordinator(run.sweep, run.dataset, scheduler, run.store,
                          {run.stages, options.fresh, shard, options.trials_only});
  for (const DeviceChoice& device : scheduler.devices()) fmt::print(stderr, "device: {}\n", device.description());
  const SweepOutcome& outcome = coordinator.run();

  // A shard that wrote a part of the sweep might do so after another had written the whole.
  const bool whole =
      outcome.all_planned && std::ranges::all_of(outcome.stages.back().configurations, &ConfigurationOutcome::whole);
  const bool reports = !options.trials_only && (shard.count == 1 || whole);
  if (reports) {
    run.publish(outcome);
    for (const StageOutcome& stage : outcome.stages) fmt::print("\n{}", leader_board(stage, outcome.objective));
  }
  const TrialCounts& counts = coordinator.counts();
  fmt::print("\n{} trial{} ran{}, {} reused, in {}, on {}.\n", counts.ran, counts.ran == 1 ? "" : "s",
             counts.failed > 0 ? fmt::format(" ({} failed)", counts.failed) : "", counts.reused,
             duration_text(watch.seconds()), run.dataset.name);
  if (reports) {
    fmt::print("Results are in {}: report.html, summary.json, summary.csv{} and trials/\n", run.store.folder().string(),
               std::filesystem::exists(run.store.folder() / "best.model") ? ", best.model" : "");
  } else if (coordinator.stopped().empty() && !options.trials_only) {
    fmt::print("This shard is done. The last to finish writes the summary and the report in {}.\n",
               run.store.folder().string());
  }
  if (coordinator.stopped().empty()) return (reports ? outcome.complete() : counts.failed == 0) ? kDone : kFault;
  fmt::print("Stopped with work left, because {}. The same command{} goes on from here.\n", coordinator.stopped(),
             options.fresh ? " without --fresh" : "");
  return kWorkLeft;
}

}  // namespace faultsweep
