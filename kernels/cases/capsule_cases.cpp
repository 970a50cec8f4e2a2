#include <fmt/core.h>

#include "kernels/cases/cases.h"
#include "kernels/ops/column_sum.h"
#include "kernels/ops/primary_capsules.h"
#include "kernels/ops/routing.h"
#include "kernels/ops/squash.h"

namespace faultsweep {
namespace {

OpCase squash(Use use, Index capsules, Index dim) {
  return {"squash", fmt::format("capsules:{}/dim:{}", capsules, dim), use, [=](Stage& stage) {
    const Squash op{stage.random("s", 1, capsules, dim), stage.output("v", capsules, dim)};
    const SquashBackward back{op.s, stage.random("d_v", 1, capsules, dim), stage.output("d_s", capsules, dim)};
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back] {
      stage.device.run(back);
    }, .items = capsules, .bytes = 20 * capsules * dim};
  }};
}

OpCase lengths(Use use, Index capsules, Index dim) {
  return {"lengths", fmt::format("capsules:{}/dim:{}", capsules, dim), use, [=](Stage& stage) {
    const Lengths op{stage.random("v", 1, capsules, dim), stage.output("lengths", capsules)};
    const LengthsBackward back{op, stage.random("d_lengths", 1, capsules), stage.output("d_v", capsules, dim)};
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back] {
      stage.device.run(back);
    }, .items = capsules, .bytes = 12 * capsules * dim};
  }};
}

void describe(Stage& stage, CapsuleLayout layout) {
  stage.setting("types", static_cast<double>(layout.types));
  stage.setting("dim", static_cast<double>(layout.dim));
}

OpCase primary_capsules(Use use, const Statements& statements, CapsuleLayout layout, bool scaled) {
  return {"primary_capsules",
          fmt::format("{}/types:{}/dim:{}/scaled:{:d}", statements.name, layout.types, layout.dim, scaled), use,
          [=](Stage& stage) {
    const Ragged ragged = stage.statements(statements.lengths, 20).ragged;
    const Index width = layout.types * layout.dim;
    describe(stage, layout);
    stage.setting("scaled", scaled ? 1 : 0);
    const PrimaryCapsules op{ragged,
                             layout,
                             scaled,
                             stage.random("s", 1, ragged.tokens(), width),
                             stage.random("bias", 1, width),
                             stage.output("capsules", ragged.tokens(), layout.width())};
    PrimaryCapsulesBackward back{op, stage.output("d_s", ragged.tokens(), width)};
    back.forward.capsules = stage.random("d_capsules", 1, ragged.tokens(), layout.width());
    const ColumnSum summed{back.d_s, stage.output("d_bias", width)};
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back, summed] {
      stage.device.run(back);
      stage.device.run(summed);
    }, .items = statements.tokens(), .bytes = 20 * statements.tokens() * width};
  }};
}

/// Rows in the capsule layout, with its spare lanes and the rows from `live` on zero.
std::vector<float> laid_out(Stage& stage, CapsuleLayout layout, double bound, Index live, Index rows) {
  std::vector<float> values(rows * layout.width());
  for (Index cell = 0; cell < live * layout.types * layout.dim; ++cell) {
    const Index row = cell / layout.dim / layout.types;
    values[row * layout.width() + layout.offset(cell / layout.dim % layout.types, cell % layout.dim)] =
        static_cast<float>(stage.stream.uniform(-bound, bound));
  }
  return values;
}

struct RoutingSizes {
  CapsuleLayout layout;
  Index classes;
  Index class_dim;
  Index iterations;
};

OpCase routing(Use use, const Statements& statements, RoutingSizes sizes, bool backward = true) {
  const std::string name = fmt::format("{}/types:{}/classes:{}/iterations:{}", statements.name, sizes.layout.types,
                                       sizes.classes, sizes.iterations);
  return {backward ? "routing" : "routing_forward", name, use, [=](Stage& stage) {
    const auto [layout, classes, class_dim, iterations] = sizes;
    const Ragged ragged = stage.statements(statements.lengths, 20).ragged;
    describe(stage, layout);
    stage.setting("iterations", static_cast<double>(iterations));
    // Sized so that class capsules are neither saturated nor tiny.
    const double bound =
        2 * static_cast<double>(classes) / std::sqrt(layout.types * layout.dim * class_dim * ragged.mean_length());
    const In<2> capsules = stage.input("capsules", laid_out(stage, layout, bound, statements.tokens(), ragged.tokens()),
                                       ragged.tokens(), layout.width());
    const In<3> transform =
        stage.input("transform", laid_out(stage, layout, 1, classes * class_dim, classes * class_dim), classes,
                    class_dim, layout.width());
    auto& router = stage.keep<Routing>(stage.device, layout, iterations);
    const In<3> result = stage.watch("class_capsules", router.forward(ragged, capsules, transform));

    const Index by_position = 2 * statements.tokens() * layout.types * layout.dim * classes;
    const Index by_class = 2 * std::ssize(statements.lengths) * layout.types * layout.dim * classes * class_dim;
    Work work{.forward = [=, &router] { router.forward(ragged, capsules, transform); },
              .items = std::ssize(statements.lengths),
              .flops = (backward ? 3 : 1) * (2 * (iterations - 1) * by_position + (2 * iterations - 1) * by_class),
              .bytes = (backward ? 8 : 4) * (capsules.size() + transform.size())};
    if (!backward) return work;
    const In<3> d_result = stage.random("d_class_capsules", 1, result.shape[0], classes, class_dim);
    const Out<2> d_capsules = stage.output("d_capsules", ragged.tokens(), layout.width());
    const Out<3> d_transform = stage.output("d_transform", classes, class_dim, layout.width());
    work.backward = [=, &router] { router.backward(d_result, d_capsules, d_transform); };
    return work;
  }};
}

}  // namespace

void add_capsule_cases(std::vector<OpCase>& cases) {
  using enum Use;
  const Statements awkward = awkward_statements();
  const Statements usual = even_statements(64, 32);
  cases.insert(
      cases.end(),
      {squash(kCheck, 1, 1), squash(kStartUp, 37, 19), lengths(kStartUp, 37, 5),
       primary_capsules(kStartUp, awkward, {19, 3}, true), primary_capsules(kCheck, awkward, {1, 1}, false),
       primary_capsules(kCheck, even_statements(2, 2), {2, 256}, true), lengths(kCheck, 3, 70),
       routing(kStartUp, awkward, {{17, 18}, 7, 5, 3}), routing(kCheck, even_statements(2, 3), {{2, 2}, 100, 2, 2}),
       routing(kCheck, even_statements(1, 512), {{1, 2}, 2, 17, 2}),

       squash(kBench, 64 * 21, 16), squash(kBench, 1 << 18, 16), lengths(kBench, 64 * 21, 16),
       primary_capsules(kBench, usual, {30, 12}, true)});
  for (Index iterations = 1; iterations <= 8; ++iterations) {
    cases.push_back(routing(kCheck, {"short", {2, 1, 5}}, {{3, 2}, 3, 4, iterations}));
    for (const bool backward : {false, true})
      cases.push_back(routing(kBench, usual, {{30, 12}, 21, 16, iterations}, backward));
  }
}

}  // namespace faultsweep
