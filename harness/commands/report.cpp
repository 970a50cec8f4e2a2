#include "harness/report/report.h"

#include <nlohmann/json.hpp>

#include "harness/commands/commands.h"
#include "harness/run/plan.h"
#include "harness/run/summary.h"

namespace faultsweep {

ExitStatus report_command(const std::filesystem::path& path, const std::filesystem::path& out) {
  std::filesystem::path folder = out.empty() ? path : out;
  if (Store::is_results(path)) {
    if (!out.empty())
      throw InputError("--out does not go with a results folder, whose report stays beside its records");
    const Store store(path);
    const SweepOutcome outcome = read_outcome(store);
    write_summary(outcome, path);
    if (std::filesystem::exists(path / "models")) store.publish_best(outcome);
    write_report(outcome, store);
    if (!outcome.complete()) fmt::print(stderr, "note: the sweep is incomplete; `faultsweep run` does what is left\n");
  } else {
    const bool is_folder = std::filesystem::is_directory(path);
    if (out.empty() && !is_folder) folder = path.parent_path() / (path.stem().string() + "-report");
    if (Store::is_results(folder) || (std::filesystem::exists(folder / "report.html") && !Page::wrote(folder)))
      throw InputError("{} holds another report.html; choose another folder with --out", folder.string());
    if (!is_folder) {
      write_bench_report(path, folder);
    } else if (write_trend_report(path, folder) == 0) {
      throw InputError("{} is neither a results folder nor a folder of them", path.string());
    }
  }
  fmt::print("{}\n", (folder / "report.html").string());
  return kDone;
}

}  // namespace faultsweep
