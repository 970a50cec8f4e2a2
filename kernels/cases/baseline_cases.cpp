#include <fmt/core.h>

#include "kernels/cases/cases.h"
#include "kernels/ops/activation.h"
#include "kernels/ops/column_sum.h"
#include "kernels/ops/pooling.h"
#include "kernels/ops/recurrence.h"
#include "kernels/ops/wide_mix.h"

namespace faultsweep {
namespace {

/// Gives a reference the rows of each span, as [statement, begin and end].
void describe(Stage& stage, const std::string& name, const Ragged& ragged, const std::function<Spans(Spans)>& rule) {
  const std::vector<int> starts = download(stage.device, ragged.starts);
  const Spans spans = rule({view_of(starts), ragged.tokens()});
  std::vector<int> rows;
  for (Index statement = 0; statement < spans.statements(); ++statement)
    rows.insert(rows.end(), {static_cast<int>(spans[statement].begin), static_cast<int>(spans[statement].end)});
  stage.input(name, rows, spans.statements(), 2);
}

Out<2> zeroed(Stage& stage, const std::string& name, Index rows, Index columns) {
  const Out<2> values = stage.output(name, rows, columns);
  stage.device.zero(values.data, sizeof(float) * values.size());
  return values;
}

/// A `k` of 0 keeps half of each statement.
OpCase k_max(Use use, const Statements& statements, Index k, Index columns) {
  return {"k_max", fmt::format("{}/k:{}/columns:{}", statements.name, k, columns), use, [=](Stage& stage) {
    const Ragged ragged = stage.statements(statements.lengths, 20).ragged;
    const auto kept = [=](Spans tokens) { return k > 0 ? tokens.fixed(k) : tokens.thinned(2, 3, 2); };
    describe(stage, "from", ragged, std::identity());
    describe(stage, "to", ragged, kept);
    const Spans from(ragged.starts, ragged.tokens());
    const Index rows = kept(from).rows();
    const KMax op{from, kept(from), stage.random("values", 1, from.rows(), columns),
                  zeroed(stage, "pooled", rows, columns), stage.spare<int>(rows, columns)};
    const KMaxBackward back{op, stage.random("d_pooled", 1, rows, columns),
                            zeroed(stage, "d_values", from.rows(), columns)};
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back] {
      stage.device.run(back);
    }, .items = std::ssize(statements.lengths), .bytes = 4 * op.values.size() + 20 * op.pooled.size()};
  }};
}

OpCase activate(Use use, const Statements& statements, Activation function, Index columns) {
  const char* name = function == Activation::kRelu ? "relu" : "tanh";
  return {"activate", fmt::format("{}/{}/columns:{}", name, statements.name, columns), use, [=](Stage& stage) {
    const Ragged ragged = stage.statements(statements.lengths, 20).ragged;
    describe(stage, "spans", ragged, std::identity());
    stage.setting("tanh", function == Activation::kTanh ? 1 : 0);
    const Index rows = ragged.tokens();
    const Activate op{function,
                      {ragged.starts, rows},
                      stage.random("x", 1, rows, columns),
                      stage.random("bias", 1, columns),
                      zeroed(stage, "y", rows, columns)};
    const ActivateBackward back{op, stage.watch("d_x", stage.live_rows("d_y", 1, statements.tokens(), rows, columns)),
                                stage.spare(ragged.statements(), columns)};
    const ColumnSum summed{back.d_bias, stage.output("d_bias", columns)};
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back, summed] {
      stage.device.run(back);
      stage.device.run(summed);
    }, .items = statements.tokens(), .bytes = 20 * op.x.size()};
  }};
}

OpCase probabilities(Use use, bool exclusive, Index rows, Index classes) {
  return {"probabilities", fmt::format("{}/rows:{}/classes:{}", exclusive ? "softmax" : "sigmoid", rows, classes), use,
          [=](Stage& stage) {
    stage.setting("exclusive", exclusive ? 1 : 0);
    const Probabilities op{exclusive, stage.random("logits", 3, rows, classes), stage.random("bias", 1, classes),
                           stage.output("scores", rows, classes)};
    const ProbabilitiesBackward back{op, stage.random("d_scores", 1, rows, classes),
                                     stage.output("d_logits", rows, classes)};
    const ColumnSum summed{back.d_logits, stage.output("d_bias", classes)};
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back, summed] {
      stage.device.run(back);
      stage.device.run(summed);
    }, .items = rows, .bytes = 20 * rows * classes};
  }};
}

OpCase wide_mix(Use use, const Statements& statements, Index taps, Index filters) {
  return {"wide_mix", fmt::format("{}/taps:{}/filters:{}", statements.name, taps, filters), use, [=](Stage& stage) {
    const Ragged ragged = stage.statements(statements.lengths, vocabulary_for(use)).ragged;
    const Index rows = WideMix::spans(ragged, taps).rows();
    const WideMix op{ragged, stage.random("projections", 1, ragged.words(), taps * filters),
                     zeroed(stage, "maps", rows, filters)};
    WideMixBackward back{op, stage.output("d_projections", ragged.words(), taps * filters)};
    back.forward.maps = stage.random("d_maps", 1, rows, filters);
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back] {
      stage.device.run(back);
    }, .items = std::ssize(statements.lengths), .bytes = 8 * (op.projections.size() + op.maps.size())};
  }};
}

OpCase recurrence(Use use, const Statements& statements, Cell cell, bool reversed, Index dim, Index units) {
  const char* name = cell == Cell::kLstm ? "lstm" : "gru";
  return {name, fmt::format("{}/dim:{}/units:{}/reversed:{:d}", statements.name, dim, units, reversed), use,
          [=](Stage& stage) {
    const Ragged ragged = stage.statements(statements.lengths, vocabulary_for(use)).ragged;
    const Index width = gates_in(cell) * units;
    const double bound = 1 / std::sqrt(units);
    stage.setting("reversed", reversed ? 1 : 0);
    const Recurrence op{cell,
                        reversed,
                        ragged,
                        stage.random("vectors", 1, ragged.words(), dim),
                        {stage.random("input", bound, width, dim), stage.random("hidden", bound, width, units),
                         stage.random("biases", bound, 2, width)},
                        stage.output("states", ragged.tokens(), units),
                        &stage.keep<RecurrenceMemory>(stage.device)};
    const RecurrenceBackward back{op,
                                  stage.random("d_states", 1, ragged.tokens(), units),
                                  {stage.output("d_input", width, dim), stage.output("d_hidden", width, units),
                                   stage.output("d_biases", 2, width)},
                                  zeroed(stage, "d_vectors", ragged.words(), dim),
                                  reversed};
    return Work{.forward = [&stage, op] { stage.device.run(op); },
                .backward = [&stage, back] { stage.device.run(back); },
                .items = std::ssize(statements.lengths),
                .flops = 6 * width * (ragged.words() * dim + statements.tokens() * units),
                .replayable = false};
  }};
}

}  // namespace

void add_baseline_cases(std::vector<OpCase>& cases) {
  using enum Use;
  using enum Activation;
  using enum Cell;
  const Statements awkward = awkward_statements();
  const Statements usual = even_statements(64, 32);
  cases.insert(cases.end(), {k_max(kStartUp, awkward, 1, 37),
                             k_max(kCheck, awkward, 4, 37),
                             k_max(kStartUp, awkward, 0, 19),
                             activate(kStartUp, awkward, kRelu, 37),
                             activate(kCheck, awkward, kTanh, 37),
                             probabilities(kStartUp, true, 9, 7),
                             probabilities(kCheck, false, 9, 100),
                             wide_mix(kStartUp, awkward, 7, 21),
                             wide_mix(kCheck, awkward, 1, 1),
                             recurrence(kCheck, awkward, kLstm, false, 5, 19),
                             recurrence(kCheck, {"many", {3, 1, 4, 1, 5, 9, 2, 6}}, kLstm, true, 3, 1),
                             recurrence(kCheck, awkward, kGru, false, 5, 19),
                             recurrence(kCheck, awkward, kGru, true, 1, 3),
                             k_max(kBench, usual, 1, 900),
                             k_max(kBench, usual, 0, 100),
                             activate(kBench, usual, kTanh, 300),
                             probabilities(kBench, true, 64, 21),
                             wide_mix(kBench, usual, 7, 100),
                             recurrence(kBench, usual, kLstm, false, 300, 128),
                             recurrence(kBench, usual, kGru, false, 300, 128)});
}

}  // namespace faultsweep
