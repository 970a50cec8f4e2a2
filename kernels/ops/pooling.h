#pragma once

#include "kernels/ops/spans.h"

namespace faultsweep {

/// k-max pooling: in each column, a statement's largest values in their order, as many as its span in `to` has rows.
/// The earlier of two equal values is the larger, and a span too short is padded with zeros. Rows of `pooled` outside
/// the spans are left alone. values: [row of from, column]. pooled, chosen: [row of to, column].
struct KMax {
  Spans from;
  Spans to;
  In<2> values;
  Out<2> pooled;
  View<int, 2> chosen;  ///< The row that each came from, or −1.
  FS_OP;

  Index rows() const { return from.statements(); }
  FS_SHARED Index width() const { return values.shape[1]; }

  template <class Columns>
  FS_SHARED void row(Index statement, Columns columns) const {
    const Range in = from[statement];
    const Range out = to[statement];
    for (Index place = out.begin; place < out.end; ++place) {
      float* best = pooled[place].data;
      int* source = chosen[place].data;
      columns(width(), [&](Index c) {
        best[c] = 0;
        source[c] = -1;
      });
    }
    if (out.size() == 1) return largest(in, out.begin, columns);
    columns.template blocks<16>(width(), [&](Index first, auto count) { several(in, out, first, count); });
  }

 private:
  template <class Columns>
  FS_SHARED void largest(Range in, Index place, Columns columns) const {
    float* best = pooled[place].data;
    int* source = chosen[place].data;
    for (int i = static_cast<int>(in.begin); i < in.end; ++i) {
      const float* value = values[i].data;
      columns(width(), [&](Index c) {
        const bool better = (source[c] < 0) | (value[c] > best[c]);
        best[c] = better ? value[c] : best[c];
        source[c] = better ? i : source[c];
      });
    }
  }

  /// A value is kept if fewer than k beat it. Counting them has no branch, so adjacent columns go together.
  template <class Count>
  FS_SHARED void several(Range in, Range out, Index first, Count /*count*/) const {
    std::array<int, Count::value> taken{};
    for (Index i = in.begin; i < in.end; ++i) {
      const float* mine = &values[i][first];
      const auto ahead = beaten_by<Count::value>(in, i, first);
      for (int c = 0; c < Count::value; ++c) {
        if (ahead[c] >= out.size() || taken[c] == out.size()) continue;
        pooled[out.begin + taken[c]][first + c] = mine[c];
        chosen[out.begin + taken[c]++][first + c] = static_cast<int>(i);
      }
    }
  }

  template <int Count>
  FS_SHARED std::array<int, Count> beaten_by(Range in, Index i, Index first) const {
    const float* mine = &values[i][first];
    std::array<int, Count> ahead{};
    for (Index j = in.begin; j < i; ++j) {
      const float* other = &values[j][first];
      FS_LANES for (int c = 0; c < Count; ++c) ahead[c] += other[c] >= mine[c] ? 1 : 0;
    }
    for (Index j = i + 1; j < in.end; ++j) {
      const float* other = &values[j][first];
      FS_LANES for (int c = 0; c < Count; ++c) ahead[c] += other[c] > mine[c] ? 1 : 0;
    }
    return ahead;
  }
};

/// Sends each gradient to the row that its value came from. `d_values` must be zero beforehand.
struct KMaxBackward {
  KMax forward;
  In<2> d_pooled;
  Out<2> d_values;
  FS_OP;

  Index rows() const { return forward.rows(); }
  FS_SHARED Index width() const { return forward.width(); }

  template <class Columns>
  FS_SHARED void row(Index statement, Columns columns) const {
    const Range out = forward.to[statement];
    for (Index place = out.begin; place < out.end; ++place) {
      const int* source = forward.chosen[place].data;
      const float* gradient = d_pooled[place].data;
      columns(width(), [&](Index c) {
        if (source[c] >= 0) d_values[source[c]][c] = gradient[c];
      });
    }
  }
};

}  // namespace faultsweep
