#include <CLI/CLI.hpp>

#include "harness/build_info.h"
#include "harness/commands/commands.h"
#include "harness/data/synthetic.h"
#include "models/input_error.h"

namespace faultsweep {
namespace {

/// An unset shell variable must not quietly mean the default.
std::string not_empty(const std::string& value) { return value.empty() ? "it is empty" : ""; }

template <class Value>
CLI::Option* add(CLI::App& command, const char* name, Value& value, const char* type, const char* help) {
  return command.add_option(name, value, help)->type_name(type)->check(not_empty)->allow_extra_args(false);
}

void add_duration(CLI::App& command, const char* name, double& seconds, const char* help) {
  const std::map<std::string, double> units = {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  add(command, name, seconds, "TIME", help)
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->check(CLI::Range(1e-3, 1e9).description(""));
}

void add_device_options(CLI::App& command, DeviceRequest& request) {
  add(command, "--device", request.device, "DEVICE", "auto, cpu, cuda or cuda:N")->capture_default_str();
  add(command, "--threads", request.threads, "N", "CPU threads; all cores by default")
      ->check(CLI::Range(1, 1024).description(""));
}

void add_overrides(CLI::App& command, Overrides& overrides) {
  add(command, "--data", overrides.data, "FILE", "A CSV table to use in place of the usual one");
  add(command, "--set", overrides.sets, "PATH=VALUE", "Change a setting, as in params.epochs=5; may be repeated");
}

void add_run_options(CLI::App& command, RunOptions& options) {
  add(command, "SPEC", options.sweep, "FILE", "A sweep file, or the name of a shipped sweep")->required();
  add(command, "--out", options.out, "DIR", "Where results go; results/NAME by default");
  add_overrides(command, options.overrides);
  add(command, "--stage", options.stage, "NAME", "Run one stage");
  add_device_options(command, options.device);
  add_duration(command, "--time-limit", options.time_limit,
               "Stop after this long, such as 90, 30m or 8h, and report what there is");
  add_duration(command, "--trial-timeout", options.trial_timeout, "Fail a trial that takes longer than this");
  command.add_flag("--dry-run", options.dry_run, "Check the sweep and the data, and show what would run");
  command.add_flag("--fresh", options.fresh, "Reuse no earlier trial");
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", fmt::format("faultsweep {} {}", kVersion, kCommit));
    app_.require_subcommand(0, 1);
    add_sweep_commands();
    add_model_commands();
    add_other_commands();
  }

  int run(int argc, char** argv) {
    if (argc > 1 && std::string_view(argv[1]) == "submit") {
      char** dashes = std::find(argv, argv + argc, std::string_view("--"));
      submit_.sbatch_flags.assign(std::min(dashes + 1, argv + argc), argv + argc);
      argc = static_cast<int>(dashes - argv);
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw InputError("{}; see --help", error.what());
    }
    for (const auto& [command, action] : actions_) {
      if (command->parsed()) return action(*command);
    }
    fmt::print(stderr, "{}", app_.help());
    return kBadInput;
  }

 private:
  using Action = std::function<ExitStatus(const CLI::App&)>;

  CLI::App& command(const char* name, const char* help, const Action& action) {
    return *actions_.emplace_back(app_.add_subcommand(name, help), action).first;
  }

  void add_sweep_commands() {
    CLI::App& run =
        command("run", "Run a sweep, or what is left of it", [this](const auto&) { return run_command(submit_.run); });
    add_run_options(run, submit_.run);
    add(run, "--shard", submit_.run.shard, "I/N", "Run one of N shares of each stage, counting from 0");

    run.add_flag("--trials-only", submit_.run.trials_only, "Leave the winners and the report to a later run");

    CLI::App& submit = command("submit", "Run a sweep on Slurm", [this](const CLI::App& given) {
      submit_.threads_given = given.count("--threads") > 0;
      return submit_command(submit_);
    });
    add_run_options(submit, submit_.run);
    add(submit, "--shards", submit_.shards, "N", "Most tasks in each stage's job array")
        ->check(CLI::Range(1, 1000000).description(""))
        ->capture_default_str();
    submit.add_flag("--wait", submit_.wait, "Wait for the report, and exit as its job did");
    submit.footer("Flags after -- go to sbatch, as in: -- --partition=gpu --gres=gpu:1");

    CLI::App& report = command("report", "Make the summary, tables, figures and page again",
                               [this](const auto&) { return report_command(path_, out_); });
    add(report, "DIR", path_, "PATH", "A results folder, a folder of them, or a bench file")->required();
    add(report, "--out", out_, "DIR", "Where the report of a trend or a bench file goes");

    CLI::App& compare = command("compare", "Look for a drop in score or speed",
                                [this](const auto&) { return compare_command(compare_); });
    add(compare, "OLD", compare_.old_path, "PATH", "A results folder or a bench file")->required();
    add(compare, "NEW", compare_.new_path, "PATH", "Another of the same kind")->required();
    add(compare, "--score-drop", compare_.thresholds.score_drop, "SHARE", "The fall in a test metric to allow")
        ->check(CLI::Range(0.0, 1.0))
        ->capture_default_str();
    add(compare, "--slowdown", compare_.thresholds.slowdown, "SHARE", "The added time to allow; 0.1 is 10%")
        ->check(CLI::Range(0.0, 4.0))
        ->capture_default_str();
    compare.add_flag("--scores-only{false}", compare_.thresholds.speeds, "Leave speeds out");
    compare.add_flag("--across-hardware", compare_.across_hardware, "Compare speeds from different hardware");
    compare.add_flag("--across-data", compare_.across_data, "Compare results on different data");
  }

  CLI::App& model_command(const char* name, const char* help, ExitStatus (*action)(const ModelOptions&)) {
    CLI::App& made = command(name, help, [this, action](const auto&) { return action(model_); });
    add(made, "MODEL", model_.model, "FILE", "A saved model, such as results/NAME/best.model")->required();
    add(made, "FILE", model_.table, "FILE", "A CSV table; standard input by default");
    add(made, "--encoding", model_.reading.encoding, "NAME", "Such as windows-1252, GB18030 or UTF-16")
        ->capture_default_str();
    add(made, "--decimal", model_.reading.decimal, "MARK", "The decimal mark, where the cells leave it open")
        ->check(CLI::IsMember({".", ","}).description(""));
    if (action != predict_command)
      add(made, "--label", model_.label, "COLUMN", "The class column, if it is not named as in training");
    add_device_options(made, model_.device);
    return made;
  }

  void add_model_commands() {
    CLI::App& predict = model_command("predict", "Print a label and its score for each row", predict_command);
    add(predict, "--keep", model_.kept_columns, "COLUMN",
        "Copy a column, such as an id, to the output; may be repeated");
    add(predict, "--words", model_.words, "N", "For attention models: add the N words that weighed most")
        ->check(CLI::Range(1, 100).description(""));
    model_command("evaluate", "Score a saved model on labelled rows", evaluate_command)
        .add_flag("--json", model_.json, "Print JSON");
    add(model_command("update", "Teach a saved ELM more labelled rows", update_command), "--out", model_.out, "FILE",
        "The new model")
        ->required();
  }

  void add_other_commands() {
    CLI::App& bench =
        command("bench", "Measure the throughput and latency of every op and model", [this](const CLI::App& given) {
      bench_.benchmark_flags = given.remaining();
      return bench_command(bench_);
    });
    add_device_options(bench, bench_.device);
    add_overrides(bench, bench_.overrides);
    add(bench, "--model", bench_.model, "FILE", "Time only this saved model, on the rows of --data")->needs("--data");
    bench.allow_extras()->footer(
        "Google Benchmark's flags apply too:\n"
        "  --benchmark_list_tests      List the benchmarks\n"
        "  --benchmark_filter=REGEX    Run some of them\n"
        "  --benchmark_out=FILE        Also write JSON\n"
        "  --benchmark_repetitions=N   Repeat each, and give the spread");

    add_device_options(command("check", "Test every op and a short training on the device",
                               [this](const auto&) { return check_command(bench_.device); }),
                       bench_.device);
    add(command("models", "List the models and their parameters",
                [this](const auto&) { return models_command(name_); }),
        "NAME", name_, "TEXT", "One model");
    add(command("sweeps", "List the shipped sweeps, or print one",
                [this](const auto&) { return sweeps_command(name_); }),
        "NAME", name_, "TEXT", "One sweep");
    command("schema", "Print the JSON Schema of sweep files", [](const auto&) { return schema_command(); });

    CLI::App& synth = command("synth", "Print a synthetic table as CSV", [this](const auto&) {
      return synth_command(name_, rows_, static_cast<std::uint32_t>(seed_));
    });
    add(synth, "TABLE", name_, "TEXT", "logs or bearings")->required();
    add(synth, "--rows", rows_, "N", "As many as in the paper by default")
        ->check(CLI::Range(kFewestSyntheticRows, kMostSyntheticRows));
    add(synth, "--seed", seed_, "N", "0 by default")->check(CLI::Range(Index{0}, Index{UINT32_MAX}));
  }

  CLI::App app_{"Sweeps and benchmarks railway fault classifiers, on a GPU or a CPU.", "faultsweep"};
  std::vector<std::pair<CLI::App*, Action>> actions_;
  SubmitOptions submit_;
  CompareOptions compare_;
  ModelOptions model_;
  BenchOptions bench_;
  std::filesystem::path path_;
  std::filesystem::path out_;
  std::string name_;
  Index rows_ = 0;
  Index seed_ = 0;
};

}  // namespace
}  // namespace faultsweep

int main(int argc, char** argv) {
  try {
    faultsweep::restart_if_threads_are_pinned(argv);
    const int status = faultsweep::CommandLine().run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "faultsweep: %s\n",
                 dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what());
    return dynamic_cast<const faultsweep::InputError*>(&error) != nullptr ? faultsweep::kBadInput : faultsweep::kFault;
  }
}
