#include <fmt/core.h>

#include <optional>

#include "kernels/cases/cases.h"
#include "kernels/ops/colony.h"
#include "kernels/ops/nearest.h"
#include "kernels/ops/ridge_costs.h"
#include "kernels/ops/sort.h"

namespace faultsweep {
namespace {

constexpr Index kSigmoidFlops = 36;

struct ElmSizes {
  Index candidates;
  Index rows;
  Index nodes;
  Index features = 27;
  int classes = 2;

  std::string name() const {
    return fmt::format("population:{}/rows:{}/nodes:{}/features:{}/classes:{}", candidates, rows, nodes, features,
                       classes);
  }
  Index node_flops() const { return rows * (2 * (features + 1) + kSigmoidFlops); }
  Index solve_flops() const { return nodes * nodes * (nodes / 3 + Index{3} * classes); }
};

/// Rows whose class depends on their first feature, with the first class the largest.
ElmProblem problem_of(Stage& stage, const ElmSizes& sizes, bool balanced) {
  const std::vector<double> features = stage.draw<double>(sizes.rows * sizes.features, 1);
  std::vector<int> labels(sizes.rows);
  for (Index row = 0; row < sizes.rows; ++row) {
    labels[row] = static_cast<int>(std::pow(features[row * sizes.features], 2) * sizes.classes);
  }
  stage.input("features", features, sizes.rows, sizes.features);
  stage.input("labels", labels);
  stage.setting("classes", sizes.classes);
  stage.setting("balanced", balanced ? 1 : 0);
  return stage
      .keep<ElmProblemMemory>(stage.device, view_of(features, sizes.rows, sizes.features), labels, sizes.classes,
                              balanced, 1e4)
      .problem();
}

OpCase hidden_layer(Use use, const ElmSizes& sizes) {
  return {"hidden_layer", fmt::format("rows:{}/nodes:{}/features:{}", sizes.rows, sizes.nodes, sizes.features), use,
          [=](Stage& stage) {
    const HiddenLayer op{stage.random<double>("weights", 1, sizes.nodes, sizes.features + 1),
                         stage.random<double>("inputs", 1, sizes.features + 1, sizes.rows),
                         stage.output<double>("hidden", sizes.nodes, sizes.rows)};
    return Work{.forward = [&stage, op] {
      stage.device.run(op);
    }, .items = sizes.rows, .flops = sizes.nodes * sizes.node_flops(), .float64 = true};
  }};
}

OpCase candidate_scoring(Use use, const ElmSizes& sizes, bool balanced = true) {
  return {"candidate_scoring", sizes.name(), use, [=](Stage& stage) {
    const ElmProblem problem = problem_of(stage, sizes, balanced);
    const Candidates candidates{
        stage.random<double>("weights", 1, sizes.candidates, sizes.nodes, sizes.features + 1),
        stage.spare<double>(sizes.candidates, sizes.nodes, node_sums_width(sizes.nodes, sizes.classes)),
        {}};
    const RidgeCosts costs{problem, candidates, {}, {}, stage.output<double>("costs", sizes.candidates)};
    return Work{.forward =
                    [&stage, costs] {
      stage.device.run(CandidateSums{costs.problem, costs.candidates});
      stage.device.run(costs);
    },
                .items = sizes.candidates,
                .flops = sizes.candidates *
                         (sizes.nodes * (sizes.node_flops() + sizes.rows * sizes.nodes) + sizes.solve_flops()),
                .float64 = true};
  }};
}

/// A whole search, from drawing the sources. `kept` is how many of them keep their hidden layer.
OpCase colony(Use use, const ElmSizes& sizes, Index cycles, Index limit, Index kept) {
  return {"colony", fmt::format("{}/cycles:{}/kept:{}", sizes.name(), cycles, kept), use, [=](Stage& stage) {
    const ElmProblem problem = problem_of(stage, sizes, true);
    const ColonySettings settings{sizes.nodes, sizes.candidates, limit, 7, kept * 8 * sizes.nodes * sizes.rows};
    for (const auto& [name, value] :
         {std::pair{"nodes", sizes.nodes}, {"sources", sizes.candidates}, {"limit", limit}, {"cycles", cycles}}) {
      stage.setting(name, static_cast<double>(value));
    }
    auto& search = stage.keep<std::optional<Colony>>();
    const Index evaluations = sizes.candidates * (1 + 2 * cycles);
    return Work{.forward =
                    [=, &stage, &search] {
      search.emplace(stage.device, problem, settings);
      for (Index cycle = 0; cycle < cycles; ++cycle) search->cycle();
      stage.watch("best", search->best());
      stage.watch("best_cost", search->best_cost());
    },
                .items = evaluations,
                .flops = evaluations * (sizes.node_flops() + 2 * sizes.rows * sizes.nodes + sizes.solve_flops()),
                .bytes = evaluations * 8 * sizes.rows * sizes.nodes,
                .float64 = true,
                .replayable = false};
  }};
}

OpCase nearest(Use use, Index queries, Index references, Index features, Index ranks) {
  return {"nearest", fmt::format("queries:{}/references:{}/features:{}/ranks:{}", queries, references, features, ranks),
          use, [=](Stage& stage) {
    const Nearest op{
        stage.random<double>("queries", 1, features, queries),
        stage.random<double>("references", 1, features, references), stage.output<int>("nearest", queries, ranks),
        stage.output<double>("squared_distances", queries, ranks), stage.output<double>("mean_distances", queries)};
    return Work{.forward = [&stage, op] {
      stage.device.run(op);
    }, .items = queries, .flops = 3 * queries * references * features, .float64 = true};
  }};
}

OpCase sort(Use use, Index count) {
  return {"sort", fmt::format("keys:{}", count), use, [=](Stage& stage) {
    std::vector<double> keys = stage.draw<double>(count, static_cast<double>(count) / 8);
    for (double& key : keys) key = std::floor(key);  // Ties show whether the sort is stable.
    const Sort op{stage.watch("sorted", stage.input("keys", keys)), stage.output<int>("order", count)};
    return Work{.forward = [&stage, op, keys] {
      stage.device.upload(op.keys.data, keys.data(), sizeof(double) * keys.size());
      stage.device.run(op);
    }, .items = count, .bytes = 20 * count, .float64 = true, .replayable = false};
  }};
}

}  // namespace

void add_sensor_cases(std::vector<OpCase>& cases) {
  using enum Use;
  cases.insert(cases.end(),
               {hidden_layer(kCheck, {1, 1, 1, 1}), hidden_layer(kStartUp, {1, 293, 13, 5}),
                candidate_scoring(kCheck, {11, 67, 17, 5, 3}), candidate_scoring(kCheck, {2, 5, 1, 1, 2}, false),
                candidate_scoring(kCheck, {2, 8237, 3, 2, 2}), candidate_scoring(kCheck, {1, 150, 9, 3, 100}),
                candidate_scoring(kCheck, {1, 33, 500, 9, 3}), colony(kStartUp, {5, 45, 4, 3, 3}, 12, 3, 5),
                colony(kCheck, {9, 523, 7, 3, 2}, 6, 2, 4), colony(kCheck, {2, 8237, 2, 2, 2}, 3, 100, 1),
                nearest(kStartUp, 29, 301, 5, 6), nearest(kCheck, 1, 3, 1, 3), sort(kStartUp, 1031),

                hidden_layer(kBench, {1, 10000, 15}), colony(kBench, {20, 1165, 15}, 100, 100, 20),
                colony(kBench, {50, 1165, 15}, 20, 100, 50), colony(kBench, {20, 20000, 15}, 20, 100, 20),
                nearest(kBench, 10000, 128, 27, 1), sort(kBench, 200000)});
  for (const ElmSizes& sizes : std::initializer_list<ElmSizes>{{10, 1165, 15},
                                                               {50, 1165, 15},
                                                               {1000, 1165, 15},
                                                               {50, 200, 15},
                                                               {50, 20000, 15},
                                                               {50, 1165, 5},
                                                               {50, 1165, 30},
                                                               {50, 1165, 180}}) {
    cases.push_back(candidate_scoring(kBench, sizes));
  }
}

}  // namespace faultsweep
