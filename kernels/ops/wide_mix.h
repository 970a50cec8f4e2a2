#pragma once

#include "kernels/ops/ragged.h"
#include "kernels/ops/spans.h"

namespace faultsweep {

/// A wide convolution from each distinct word's projections: every window that touches the statement, so taps − 1
/// more rows than it has tokens. maps[r] = Σ over taps k of projections[word(r + k − (taps − 1)), k].
/// projections: [word, tap × filter]. maps: [row of spans(), filter]. Rows after the last span are left alone.
struct WideMix {
  Ragged ragged;
  In<2> projections;
  Out<2> maps;
  FS_OP;

  Index rows() const { return ragged.statements(); }
  FS_SHARED Index width() const { return maps.shape[1]; }
  FS_SHARED Index taps() const { return projections.shape[1] / width(); }
  static Spans spans(const Ragged& batch, Index taps) { return Spans(batch.starts, batch.tokens()).widened(taps - 1); }
  /// The row that a token reaches through a tap.
  FS_SHARED Index row_of(Index statement, Index token, Index tap) const {
    return token + (statement + 1) * (taps() - 1) - tap;
  }

  template <class Columns>
  FS_SHARED void row(Index statement, Columns columns) const {
    const Range tokens = ragged.tokens_of(statement);
    for (Index i = row_of(statement, tokens.begin, taps() - 1); i < row_of(statement, tokens.end, 0); ++i) {
      float* out = maps[i].data;
      columns(width(), [&](Index c) { out[c] = 0; });
    }
    for (Index token = tokens.begin; token < tokens.end; ++token) {
      for (Index tap = 0; tap < taps(); ++tap) {
        const float* in = &projections[ragged.word_of[token]][tap * width()];
        float* out = maps[row_of(statement, token, tap)].data;
        columns(width(), [&](Index c) { out[c] += in[c]; });
      }
    }
  }
};

/// `forward.maps` holds the maps' gradient.
struct WideMixBackward {
  WideMix forward;
  Out<2> d_projections;
  FS_OP;

  Index rows() const { return forward.ragged.words() * forward.taps(); }
  FS_SHARED Index width() const { return forward.width(); }

  template <class Columns>
  FS_SHARED void row(Index word_and_tap, Columns columns) const {
    const Index word = word_and_tap / forward.taps();
    const Index tap = word_and_tap % forward.taps();
    float* sum = &d_projections[word][tap * width()];
    columns(width(), [&](Index c) { sum[c] = 0; });
    const Range uses = forward.ragged.uses_of(word);
    for (Index use = uses.begin; use < uses.end; ++use) {
      const Index token = forward.ragged.uses[use];
      const float* in = forward.maps[forward.row_of(forward.ragged.statement_of[token], token, tap)].data;
      columns(width(), [&](Index c) { sum[c] += in[c]; });
    }
  }
};

}  // namespace faultsweep
