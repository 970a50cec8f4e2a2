#include <fmt/core.h>

#include "kernels/cases/cases.h"
#include "kernels/ops/attention.h"
#include "kernels/ops/column_sum.h"
#include "kernels/ops/gather.h"
#include "kernels/ops/window_mix.h"

namespace faultsweep {
namespace {

OpCase gather(Use use, const Statements& statements, Index dim) {
  return {"gather", fmt::format("{}/dim:{}", statements.name, dim), use, [=](Stage& stage) {
    const Batch batch = stage.statements(statements.lengths, vocabulary_for(use));
    std::vector<int> ids = download(stage.device, batch.ragged.word_of);
    std::fill(ids.begin() + statements.tokens(), ids.end(), kSpareWord);
    const Gather op{stage.random("table", 1, batch.words.size(), dim), stage.input("ids", ids),
                    stage.output("rows", ids.size(), dim)};
    const SumByWord back{batch.ragged, stage.random("d_rows", 1, ids.size(), dim),
                         stage.output("d_table", batch.words.size(), dim)};
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back] {
      stage.device.run(back);
    }, .items = statements.tokens(), .bytes = 8 * (op.rows.size() + op.table.size())};
  }};
}

OpCase attention(Use use, const Statements& statements, Index dim) {
  return {"attention", fmt::format("{}/dim:{}", statements.name, dim), use, [=](Stage& stage) {
    const Batch batch = stage.statements(statements.lengths, vocabulary_for(use));
    const Ragged& ragged = batch.ragged;
    const Attention op{ragged, stage.random("queries_keys", 1, ragged.words(), 2 * dim), stage.random("vector", 1, dim),
                       stage.output("weights", statements.pairs())};
    const AttentionBackward back{op, stage.random("d_weights", 1, statements.pairs()),
                                 stage.spare(ragged.tokens(), 2 * dim), stage.spare(ragged.tokens(), dim)};
    const SumByWord by_word{ragged, back.d_queries_keys, stage.output("d_queries_keys", ragged.words(), 2 * dim)};
    const ColumnSum summed{back.d_vector, stage.output("d_vector", dim)};
    constexpr Index kTanhFlops = 28;
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back, by_word, summed] {
      stage.device.run(back);
      stage.device.run(by_word);
      stage.device.run(summed);
    }, .items = std::ssize(statements.lengths), .flops = (2 * kTanhFlops + 12) * statements.pairs() * dim};
  }};
}

OpCase window_mix(Use use, const Statements& statements, Index taps, Index filters, bool attends) {
  return {"window_mix", fmt::format("{}/taps:{}/filters:{}/attention:{:d}", statements.name, taps, filters, attends),
          use, [=](Stage& stage) {
    const Ragged ragged = stage.statements(statements.lengths, vocabulary_for(use)).ragged;
    const Index width = taps * filters;
    WindowMix op{
        ragged, stage.random("own", 1, ragged.words(), width), {}, {}, stage.output("maps", ragged.tokens(), filters)};
    WindowMixBackward back{{}, stage.output("d_own", ragged.words(), width), {}, {}};
    if (attends) {
      op.context = stage.random("context", 1, ragged.words(), width);
      op.weights = stage.random("weights", 1, statements.pairs());
      back.d_context = stage.output("d_context", ragged.words(), width);
      back.d_weights = stage.output("d_weights", statements.pairs());
    }
    back.forward = op;
    back.forward.maps = stage.random("d_maps", 1, ragged.tokens(), filters);
    return Work{.forward = [&stage, op] { stage.device.run(op); },
                .backward = [&stage, back] { stage.device.run(back); },
                .items = std::ssize(statements.lengths),
                .flops = attends ? 6 * statements.pairs() * width : 0,
                .bytes = 8 * (op.own.size() + op.context.size() + op.maps.size())};
  }};
}

}  // namespace

void add_text_cases(std::vector<OpCase>& cases) {
  using enum Use;
  const Statements awkward = awkward_statements();
  const Statements longest = even_statements(1, 512);
  const Statements usual = even_statements(64, 32);
  cases.insert(cases.end(),
               {gather(kStartUp, awkward, 37), attention(kCheck, awkward, 1), attention(kStartUp, awkward, 37),
                attention(kCheck, longest, 2), window_mix(kCheck, awkward, 1, 1, true),
                window_mix(kCheck, awkward, 3, 67, true), window_mix(kStartUp, awkward, 5, 21, true),
                window_mix(kCheck, awkward, 4, 131, false), window_mix(kCheck, longest, 2, 2, true),

                gather(kBench, usual, 300), attention(kBench, usual, 100),
                attention(kBench, even_statements(4, 512), 100), window_mix(kBench, usual, 4, 300, true),
                window_mix(kBench, even_statements(64, 3), 4, 300, true), window_mix(kBench, usual, 4, 300, false)});
}

}  // namespace faultsweep
