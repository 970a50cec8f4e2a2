#include "harness/bench/suite.h"

#include <numeric>

#include "kernels/cases/cases.h"

namespace faultsweep {

void Suite::add(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  const auto guarded = [this, body](benchmark::State& state) {
    try {
      device.precision = Precision::kFp32;
      body(state);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
      failed = true;
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), guarded)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

std::vector<double> Suite::time(benchmark::State& state, const std::function<Done()>& work) {
  // A GPU runs a step once as it is, and records it the second time.
  for (int run = 0; run < (device.is_gpu() ? 3 : 1); ++run) work();
  std::vector<double> seconds;
  Done total;
  for ([[maybe_unused]] const auto iteration : state) {
    Done done;
    device.product_flops = 0;
    state.SetIterationTime(seconds.emplace_back(device.seconds([&] { done = work(); })));
    total = {total.items + done.items, total.flops + done.flops, total.bytes + done.bytes, done.float64};
  }
  state.SetItemsProcessed(total.items);
  const Index runs = std::ssize(seconds);
  const double least = limits.least_seconds(total.flops / runs, total.bytes / runs, total.float64);
  // The limits are of plain multiply-adds, which tensor cores can pass.
  if (least > 0 && device.precision == Precision::kFp32)
    state.counters["share_of_limit"] = least * runs / std::accumulate(seconds.begin(), seconds.end(), 0.0);
  return seconds;
}

void add_op_benchmarks(Suite& suite) {
  for (const OpCase& op_case : op_cases()) {
    if (op_case.use != Use::kBench) continue;
    suite.add("op/" + op_case.name(), [&](benchmark::State& state) {
      Stage stage(suite.device);
      const Work work = op_case.set_up(stage);
      suite.time(state, [&] {
        if (work.replayable) {
          suite.device.replay({reinterpret_cast<Index>(&work)}, [&] { work.run(); });
        } else {
          work.run();
        }
        return Done{work.items, work.flops, work.bytes, work.float64};
      });
    });
  }
}

}  // namespace faultsweep
