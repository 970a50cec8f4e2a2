#include <fmt/format.h>

#include "harness/commands/commands.h"

namespace faultsweep {

ExitStatus compare_command(const CompareOptions& options) {
  constexpr std::size_t kMostShown = 40;
  const Results before = read_results(options.old_path);
  const Results after = read_results(options.new_path, &before);
  if (before.is_bench != after.is_bench)
    throw InputError("one is a `bench` file and the other a sweep's results; give two of a kind");
  if (before.results.empty()) throw InputError("{} holds no results to compare with", options.old_path.string());
  Thresholds thresholds = options.thresholds;
  if (before.data != after.data && !options.across_data) {
    throw InputError("they ran on different data or splits, {} and {}; --across-data compares them all the same",
                     quote(before.data_name), quote(after.data_name));
  }
  if (thresholds.speeds && before.hardware != after.hardware && !options.across_hardware) {
    const std::string message =
        fmt::format("they ran on different hardware ({}; and {}); --across-hardware compares their speeds all the same",
                    before.hardware, after.hardware);
    if (before.is_bench) throw InputError("{}", message);
    fmt::print("speeds not compared: {}\n", message);
    thresholds.speeds = false;
  }

  const Differences found = differences(before, after, thresholds);
  for (const std::string& fault : std::span(found.faults).first(std::min(kMostShown, found.faults.size())))
    fmt::print("{}\n", fault);
  if (found.faults.size() > kMostShown) fmt::print("and {} more\n", found.faults.size() - kMostShown);
  for (const std::string& remark : found.remarks) fmt::print("{}\n", remark);
  fmt::print("{}\n", found.faults.empty()
                         ? "No regression."
                         : fmt::format("{} regression{}.", found.faults.size(), found.faults.size() == 1 ? "" : "s"));
  return found.faults.empty() ? kDone : kFault;
}

}  // namespace faultsweep
