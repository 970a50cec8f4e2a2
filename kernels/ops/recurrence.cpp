#include "kernels/ops/recurrence.h"

#include "kernels/cpu/cpu.h"
#include "kernels/cpu/products.h"
#include "kernels/ops/column_sum.h"
#include "kernels/ops/gather.h"
#include "kernels/ops/matmul.h"

namespace faultsweep {
namespace {

/// Statements that one thread takes through all their steps together, so that threads never wait for each other.
constexpr Index kGroup = 6;

struct Kept {
  Out<2> by_word;     ///< [word, gate × unit]: the input's share of each gate, and later its gradient.
  Out<2> transposed;  ///< [unit, gate × unit]: the hidden weights.
  Out<2> gates;       ///< [token, gate × unit]: activated, and later the gradient of the input's share.
  Out<2> previous;    ///< [token, unit]: the state that the step began from.
  Out<2> inner;       ///< [token, unit]: an LSTM's cell, or the hidden share of a GRU's new gate.
  Out<2> d_hidden;    ///< [token, gate × unit]: the gradient of the hidden share. An LSTM's is `gates`.
};

Kept kept_by(const Recurrence& op) {
  const Index tokens = op.ragged.tokens();
  const Index words = op.vectors.shape[0];
  const Index own_gradient = op.cell == Cell::kGru ? tokens : 0;
  const Out<2> wide = op.memory->values.shaped(words + op.units() + tokens + own_gradient, op.width());
  const Out<3> narrow = op.memory->reserve.shaped(2, tokens, op.units());
  return {wide.rows(0, words),
          wide.rows(words, op.units()),
          wide.rows(words + op.units(), tokens),
          narrow[0],
          narrow[1],
          wide.rows(words + op.units() + own_gradient, tokens)};
}

/// out(i) = in(i) × matrix, for each i below `rows`.
template <class Simd, class From, class To>
void rows_times(Simd simd, Index rows, In<2> matrix, const From& in, const To& out) {
  std::array<const float*, kGroup> starts{};
  for (Index i = 0; i < rows; ++i) starts[i] = in(i);
  const auto in_blocks = [&](auto block) {
    for_strips<float>(simd, matrix.shape[1], [&](const auto& strip) {
      strip_product<decltype(block)::value>(strip, rows, matrix.shape[0], [&](Index i, Index p) {
        return starts[i][p];
      }, [&](Index p) { return matrix[p].data; }, [&](Index i, const auto& sum) { strip.write(out(i), sum); });
    });
  };
  // A lone statement, or the end of a long one, would leave most of a block idle.
  if (rows == 1) return in_blocks(std::integral_constant<int, 1>());
  in_blocks(std::integral_constant<int, kGroup>());
}

/// `gates` comes in as the hidden share without its bias. `cell` is the statement's running one.
void step_forward(const Recurrence& op, const Kept& kept, Index token, float* cell) {
  const Index n = op.units();
  const float* input = kept.by_word[op.ragged.word_of[token]].data;
  const float* input_bias = op.weights.biases[0].data;
  const float* hidden_bias = op.weights.biases[1].data;
  const float* before = kept.previous[token].data;
  float* gates = kept.gates[token].data;
  float* inner = kept.inner[token].data;
  float* state = op.states[token].data;
  const auto sum = [&](Index i) { return gates[i] + hidden_bias[i] + input[i] + input_bias[i]; };
#pragma omp simd
  for (Index i = 0; i < 2 * n; ++i) gates[i] = sigmoid(sum(i));
  if (op.cell == Cell::kLstm) {
#pragma omp simd
    for (Index i = 0; i < n; ++i) {
      const float candidate = gates[2 * n + i] = hyperbolic_tangent(sum(2 * n + i));
      const float output = gates[3 * n + i] = sigmoid(sum(3 * n + i));
      inner[i] = cell[i] = gates[n + i] * cell[i] + gates[i] * candidate;
      state[i] = output * hyperbolic_tangent(cell[i]);
    }
    return;
  }
#pragma omp simd
  for (Index i = 0; i < n; ++i) {
    inner[i] = gates[2 * n + i] + hidden_bias[2 * n + i];
    const float fresh = gates[2 * n + i] =
        hyperbolic_tangent(input[2 * n + i] + input_bias[2 * n + i] + gates[i] * inner[i]);
    state[i] = fresh + gates[n + i] * (before[i] - fresh);
  }
}

/// `through` is the gradient from the next step's gates, and `carried` that which bypasses them.
void step_backward(const RecurrenceBackward& op, const Kept& kept, Index token, const float* cell_before,
                   const float* through, float* carried) {
  const Index n = op.forward.units();
  const float* d_state = op.d_states[token].data;
  const float* inner = kept.inner[token].data;
  const float* before = kept.previous[token].data;
  float* gates = kept.gates[token].data;
  if (op.forward.cell == Cell::kLstm) {
#pragma omp simd
    for (Index i = 0; i < n; ++i) {
      const float input = gates[i];
      const float forget = gates[n + i];
      const float candidate = gates[2 * n + i];
      const float output = gates[3 * n + i];
      const float squashed = hyperbolic_tangent(inner[i]);
      const float d_out = d_state[i] + through[i];
      const float d_cell = carried[i] + d_out * output * (1 - squashed * squashed);
      gates[i] = d_cell * candidate * input * (1 - input);
      gates[n + i] = d_cell * cell_before[i] * forget * (1 - forget);
      gates[2 * n + i] = d_cell * input * (1 - candidate * candidate);
      gates[3 * n + i] = d_out * squashed * output * (1 - output);
      carried[i] = d_cell * forget;
    }
    return;
  }
  float* d_hidden = kept.d_hidden[token].data;
#pragma omp simd
  for (Index i = 0; i < n; ++i) {
    const float reset = gates[i];
    const float update = gates[n + i];
    const float fresh = gates[2 * n + i];
    const float d_out = d_state[i] + through[i] + carried[i];
    const float d_fresh = gates[2 * n + i] = d_out * (1 - update) * (1 - fresh * fresh);
    d_hidden[i] = gates[i] = d_fresh * inner[i] * reset * (1 - reset);
    d_hidden[n + i] = gates[n + i] = d_out * (before[i] - fresh) * update * (1 - update);
    d_hidden[2 * n + i] = d_fresh * reset;
    carried[i] = d_out * update;
  }
}

/// Calls `body(simd, group, memory)`, with zeroed memory [2, statement of the group, unit].
template <class Body>
void for_groups(Cpu& cpu, const Recurrence& op, const Body& body) {
  const std::vector<Range> all =
      longest_first({op.ragged.starts.data, op.ragged.starts.data + op.ragged.starts.size()});
  const Index work = 2 * kGroup * op.ragged.mean_length() * op.weights.hidden.size();
  cpu.for_items(ceil_div(std::ssize(all), kGroup), work, [&](auto simd, Index group) {
    const Out<3> memory = tile_scratch<float>(2, kGroup, op.units());
    std::fill_n(memory.data, memory.size(), 0.0F);
    body(simd, std::span(all).subspan(group * kGroup, std::min(kGroup, std::ssize(all) - group * kGroup)), memory);
  });
  cpu.product_flops += 2 * op.ragged.live_tokens() * op.weights.hidden.size();
}

Index longer_than(std::span<const Range> group, Index step) {
  return std::ranges::count_if(group, [&](Range tokens) { return tokens.size() > step; });
}

}  // namespace

std::vector<Range> longest_first(std::span<const int> starts) {
  std::vector<Range> statements;
  for (std::size_t i = 1; i < starts.size(); ++i) {
    if (starts[i] > starts[i - 1]) statements.push_back({starts[i - 1], starts[i]});
  }
  std::ranges::stable_sort(statements, std::greater(), &Range::size);
  return statements;
}

void Recurrence::check() const {
  expect(memory != nullptr && states.shape[0] == ragged.tokens() && vectors.shape[0] == ragged.words());
  expect_shape(weights.input, {width(), vectors.shape[1]});
  expect_shape(weights.hidden, {width(), units()});
  expect_shape(weights.biases, {2, width()});
}

void Recurrence::run(Cpu& cpu) const {
  const Kept kept = kept_by(*this);
  cpu.run(Matmul{vectors, transposed(weights.input), kept.by_word});
  constexpr Index kBand = 16;
  cpu.for_items(ceil_div(width(), kBand), 32 * kBand * units(), [&](auto, Index band) {
    for (Index unit = 0; unit < units(); ++unit) {
      for (Index gate = band * kBand; gate < std::min(width(), (band + 1) * kBand); ++gate)
        kept.transposed[unit][gate] = weights.hidden[gate][unit];
    }
  });
  for_groups(cpu, *this, [&](auto simd, std::span<const Range> group, Out<3> running) {
    for (Index step = 0; step < group[0].size(); ++step) {
      const Index live = longer_than(group, step);
      const auto token = [&](Index i) { return token_at(group[i], step); };
      for (Index i = 0; i < live; ++i) {
        std::copy_n(step == 0 ? running[1].data : states[token_at(group[i], step - 1)].data, units(),
                    kept.previous[token(i)].data);
        if (step == 0) std::fill_n(kept.gates[token(i)].data, width(), 0.0F);
      }
      if (step > 0) {
        rows_times(simd, live, kept.transposed, [&](Index i) { return kept.previous[token(i)].data; },
                   [&](Index i) { return kept.gates[token(i)].data; });
      }
      for (Index i = 0; i < live; ++i) step_forward(*this, kept, token(i), running[0][i].data);
    }
  });
  for (const Out<2>& rows : {states, kept.gates, kept.previous}) clear_spare_rows(rows, ragged.live_tokens());
}

void RecurrenceBackward::check() const {
  expect_shape(d_states, forward.states.shape);
  expect_shape(d_vectors, forward.vectors.shape);
  expect_shape(d_weights.input, forward.weights.input.shape);
  expect_shape(d_weights.hidden, forward.weights.hidden.shape);
  expect_shape(d_weights.biases, forward.weights.biases.shape);
}

void RecurrenceBackward::run(Cpu& cpu) const {
  const Kept kept = kept_by(forward);
  for_groups(cpu, forward, [&](auto simd, std::span<const Range> group, Out<3> running) {
    for (Index step = group[0].size() - 1; step >= 0; --step) {
      const Index live = longer_than(group, step);
      const auto token = [&](Index i) { return forward.token_at(group[i], step); };
      for (Index i = 0; i < live; ++i) {
        // Before the first step the cell is zero, as the state is.
        const Out<1> cell = step == 0 ? kept.previous[token(i)] : kept.inner[forward.token_at(group[i], step - 1)];
        step_backward(*this, kept, token(i), cell.data, running[0][i].data, running[1][i].data);
      }
      if (step == 0) break;
      rows_times(simd, live, forward.weights.hidden, [&](Index i) { return kept.d_hidden[token(i)].data; },
                 [&](Index i) { return running[0][i].data; });
    }
  });
  clear_spare_rows(kept.d_hidden, forward.ragged.live_tokens());
  cpu.run(SumByWord{forward.ragged, kept.gates, kept.by_word});
  cpu.run(ColumnSum{kept.by_word, d_weights.biases[0]});
  cpu.run(ColumnSum{forward.cell == Cell::kGru ? kept.d_hidden : kept.by_word, d_weights.biases[1]});
  cpu.run(Matmul{transposed(kept.d_hidden), kept.previous, d_weights.hidden});
  cpu.run(Matmul{transposed(kept.by_word), forward.vectors, d_weights.input});
  cpu.run(Matmul{kept.by_word, forward.weights.input, d_vectors, accumulate});
}

}  // namespace faultsweep
