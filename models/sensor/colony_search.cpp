#include "models/sensor/colony_search.h"

namespace faultsweep {
namespace {

ColonySettings settings_of(const Params& params, std::uint32_t seed) {
  return {params.whole("hidden_nodes"), params.whole("sources"), params.whole("limit"), seed};
}

}  // namespace

ColonySearch::ColonySearch(Device& device, const LabelledRows& rows, int classes, const Params& params,
                           std::uint32_t seed)
    : device_(device),
      cycles_(params.whole("cycles")),
      rows_(device, rows.rows().features, rows.labels, classes, params.text("cost") == "balanced",
            params.real("ridge_c")),
      colony_(device, rows_.problem(), settings_of(params, seed)) {}

ParamSpecs ColonySearch::params() {
  return {whole_param("sources", 20, 2, 4096, "Food sources, and so employed bees and onlookers"),
          whole_param("cycles", 100, 1, 1e6, "Cycles of the search"),
          whole_param("limit", 100, 1, 1e6, "Failed visits before a scout abandons a source"),
          choice_param("cost", {"balanced", "plain"},
                       "Whether a candidate's squared error weighs every class alike or every row")};
}

Index ColonySearch::bytes(const Params& params, Index rows, Index classes) {
  return Colony::bytes(settings_of(params, 0), rows, classes);
}

std::vector<double> ColonySearch::run(const Budget& budget, FitReport& report) {
  // A GPU is kept only so far behind the host, so that a request to stop is soon met.
  constexpr Index kCyclesBetweenWaits = 50;
  const Index cycles_a_point = ceil_div(cycles_, 10);
  const Stopwatch watch;
  const auto done = [&] { return static_cast<double>(cycle_) / static_cast<double>(cycles_); };
  while (cycle_ == 0 || (done() < std::min(budget.share, 1.0) && budget.proceed(done()))) {
    colony_.cycle();
    if (++cycle_ % kCyclesBetweenWaits == 0) device_.synchronise();
    if (cycle_ > 1 && cycle_ % cycles_a_point != 0) continue;
    curve_["cycle"].push_back(static_cast<double>(cycle_));
    curve_["cycle_cost"].push_back(download(device_, colony_.best_cost())[0]);
  }
  report.series.insert(curve_.begin(), curve_.end());
  const auto evaluations = static_cast<double>(colony_.evaluations());
  seconds_ += watch.seconds();
  report.finished = cycle_ == cycles_;
  report.evaluations_per_s = evaluations / seconds_;
  report.facts["evaluations"] = evaluations;
  report.facts["best_cost"] = download(device_, colony_.best_cost())[0];
  return download(device_, colony_.best());
}

}  // namespace faultsweep
