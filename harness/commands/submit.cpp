#include <fmt/format.h>

#include "harness/commands/checked_run.h"
#include "harness/process.h"
#include "harness/run/plan.h"
#include "harness/run/summary.h"

namespace faultsweep {
namespace {

Finished slurm(const std::vector<std::string>& command, std::string_view input = {}) {
  auto finished = run_program(command, input);
  if (!finished)
    throw InputError("there is no {} on the PATH; submit needs Slurm, and `run --shard` does without", command[0]);
  return std::move(*finished);
}

/// The most tasks that the cluster allows in one job array.
std::size_t array_limit() {
  const Finished config = slurm({"scontrol", "show", "config"});
  if (config.status != 0) throw std::runtime_error("scontrol failed: " + config.errors);
  std::size_t limit = SIZE_MAX;
  for (const char* key : {"MaxArraySize", "max_array_tasks"}) {
    const std::size_t at = config.output.find(key);
    if (at != std::string::npos)
      limit = std::min<std::size_t>(limit, std::stoul(config.output.substr(config.output.find('=', at) + 1, 20)));
  }
  return limit;
}

/// A batch script that runs the sweep as the user asked, with `more` flags.
std::string script_for(const SubmitOptions& options, const std::filesystem::path& out, const std::string& more) {
  const RunOptions& run = options.run;
  std::string command = shell_word(std::filesystem::read_symlink("/proc/self/exe").string()) + " run";
  const auto flag = [&](const char* name, const std::string& value) {
    if (!value.empty()) command += fmt::format(" --{}={}", name, shell_word(value));
  };
  flag("out", out);
  flag("data", run.overrides.data);
  for (const std::string& set : run.overrides.sets) flag("set", set);
  flag("device", run.device.device);
  flag("time-limit", run.time_limit > 0 ? fmt::format("{}", run.time_limit) : "");
  flag("trial-timeout", run.trial_timeout > 0 ? fmt::format("{}", run.trial_timeout) : "");
  command += " --threads=" + (options.threads_given ? std::to_string(run.device.threads)
                                                    : "\"${SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}\"");
  return fmt::format("#!/bin/sh\ncd {} && exec {}{} -- {}\n", shell_word(std::filesystem::current_path().string()),
                     command, more, shell_word(run.sweep.string()));
}

/// sbatch reads % in a log's name as a pattern.
std::string log_pattern(const std::filesystem::path& folder, const char* name) {
  std::string pattern;
  for (const char letter : std::filesystem::absolute(folder).string()) pattern.append(letter == '%' ? 2 : 1, letter);
  return fmt::format("{}/{}", pattern, name);
}

/// Jobs that each start once the one before has ended, however it ended.
class Chain {
 public:
  Chain(const SubmitOptions& options, std::filesystem::path logs) : options_(options), logs_(std::move(logs)) {}

  /// No `tasks` means a plain job. Returns its exit status if it was waited for.
  int add(const std::string& name, std::size_t tasks, const std::string& script, bool wait) {
    // A requeued job goes on from its records, and adds to its log.
    std::vector<std::string> command = {"sbatch", "--job-name=" + name, "--requeue", "--open-mode=append",
                                        "--output=" + log_pattern(logs_, tasks > 0 ? "%A_%a.log" : "%j.log")};
    command.insert(command.end(), options_.sbatch_flags.begin(), options_.sbatch_flags.end());
    command.emplace_back("--parsable");
    if (tasks > 0) command.push_back(fmt::format("--array=0-{}", tasks - 1));
    if (!jobs_.empty()) command.push_back("--dependency=afterany:" + jobs_.back());
    if (wait) command.emplace_back("--wait");
    if (options_.run.dry_run) {
      fmt::print("{}\n{}\n", fmt::join(command, " "), script);
      jobs_.emplace_back("PREVIOUS");
      return 0;
    }
    const Finished sent = slurm(command, script);
    const std::string job = sent.output.substr(0, sent.output.find_first_not_of("0123456789"));
    if (job.empty()) {
      for (const std::string& earlier : std::vector(jobs_.rbegin(), jobs_.rend())) slurm({"scancel", earlier});
      throw InputError("sbatch refused {}, and nothing is left queued: {}", quote(name),
                       sent.errors.substr(0, sent.errors.find_last_not_of('\n') + 1));
    }
    fmt::print("job {}: {}{}\n", jobs_.emplace_back(job), name,
               tasks > 0 ? fmt::format(", in {} shard{}", tasks, tasks == 1 ? "" : "s") : "");
    std::fflush(stdout);
    return sent.status;
  }

 private:
  const SubmitOptions& options_;
  std::filesystem::path logs_;
  std::vector<std::string> jobs_;
};

/// Returns the last job's exit status if it was waited for.
int queue_jobs(const CheckedRun& run, const SubmitOptions& options, std::size_t array_limit) {
  Chain chain(options, run.store.folder() / "slurm");
  for (const std::size_t index : run.stages) {
    const SweepStage& stage = run.sweep.stages[index];
    const std::size_t trials = run.planned[index].size() * run.sweep.seeds.size();
    const std::size_t shards = stage.search.adaptive() ? 1 : std::min({options.shards, array_limit, trials});
    const std::string flags =
        fmt::format(" --trials-only --stage={} --shard=\"$SLURM_ARRAY_TASK_ID/{}\"", shell_word(stage.name), shards);
    chain.add(run.sweep.name + ":" + stage.name, shards, script_for(options, run.store.folder(), flags), false);
  }
  // It is a whole run, so it also does whatever a lost shard left.
  const std::string stage = options.run.stage.empty() ? "" : " --stage=" + shell_word(options.run.stage);
  return chain.add(run.sweep.name + ":report", 0, script_for(options, run.store.folder(), stage), options.wait);
}

/// Jobs may wait all night, and until they run the last results must not pass for theirs.
void mark_unfinished(const CheckedRun& run) {
  run.store.withdraw();
  auto last = run.last_run();
  if (!last) return;
  last->interrupted = true;
  write_plan(*last, run.store);
  write_summary(*last, run.store.folder());
}

}  // namespace

ExitStatus submit_command(const SubmitOptions& options) {
  for (const std::string& flag : options.sbatch_flags) {
    if (flag.starts_with("--array") || flag.starts_with("-a") || flag.starts_with("--wrap"))
      throw InputError("submit sets {} itself; --shards sets the size of each array", quote(flag));
  }
  const CheckedRun run(options.run);
  const std::filesystem::path& out = run.store.folder();
  const std::size_t limit = array_limit();
  if (limit == 0) throw InputError("this cluster allows no job arrays; submit `faultsweep run` as a plain job");
  if (options.run.dry_run) {
    queue_jobs(run, options, limit);
    return kDone;
  }
  run.store.claim();
  std::filesystem::create_directories(out / "slurm");
  const std::optional<SweepOutcome> last = run.last_run();
  // Jobs cannot tell each other's new records from old ones, so all the old ones go aside.
  const std::vector<std::string> replaced = options.run.fresh ? run.store.keys() : std::vector<std::string>();
  run.store.set_aside(replaced);
  mark_unfinished(run);
  int status = kDone;
  try {
    status = queue_jobs(run, options, limit);
  } catch (const InputError&) {
    run.store.bring_back(replaced);
    if (last) run.publish(*last);
    throw;
  }
  // sbatch has nothing to say against a job that was cancelled before it started.
  if (options.wait && !std::filesystem::exists(out / "report.html"))
    throw std::runtime_error(fmt::format("the last job wrote no report; see the logs in {}", (out / "slurm").string()));
  fmt::print("Results {} in {}, and logs in {}\n", options.wait ? "are" : "will be", out.string(),
             (out / "slurm").string());
  return status == kDone || status == kWorkLeft ? static_cast<ExitStatus>(status) : kFault;
}

}  // namespace faultsweep
