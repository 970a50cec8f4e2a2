#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/buffer.h"
#include "kernels/ops/op.h"
#include "kernels/ops/ragged.h"

namespace faultsweep {

/// With the gates in the order of PyTorch and cuDNN: input, forget, cell, output; or reset, update, new.
enum class Cell : std::uint8_t { kLstm, kGru };

constexpr Index gates_in(Cell cell) { return cell == Cell::kLstm ? 4 : 3; }

/// input: [gate × unit, dim]. hidden: [gate × unit, unit]. biases: [2, gate × unit], the input's and the hidden.
template <class T>
struct CellWeights {
  View<T, 2> input;
  View<T, 2> hidden;
  View<T, 2> biases;
};

/// What a forward pass leaves for the backward one, in a form of the device's own.
struct RecurrenceMemory {
  explicit RecurrenceMemory(Device& device) : values(device), reserve(device), indices(device) {}
  Buffer<float> values;
  Buffer<float> reserve;
  Buffer<int> indices;
  std::vector<int> lengths;
};

/// An LSTM or a GRU over each statement from a zero state, first word to last or `reversed`.
/// vectors: [word, dim]. states: [token, unit]. cuDNN takes the lengths from the host, so no graph can hold this op.
struct Recurrence {
  Cell cell = Cell::kLstm;
  bool reversed = false;
  Ragged ragged;
  In<2> vectors;
  CellWeights<const float> weights;
  Out<2> states;
  RecurrenceMemory* memory = nullptr;
  FS_OP;

  Index units() const { return states.shape[1]; }
  Index width() const { return gates_in(cell) * units(); }
  /// The token that a statement reads at a step.
  Index token_at(Range tokens, Index step) const { return reversed ? tokens.end - 1 - step : tokens.begin + step; }
};

/// With `accumulate`, d_vectors is added to.
struct RecurrenceBackward {
  Recurrence forward;
  In<2> d_states;
  CellWeights<float> d_weights;
  Out<2> d_vectors;
  bool accumulate = false;
  FS_OP;
};

/// The tokens of each statement that has any, longest first. `starts` is a Ragged's, on the host.
std::vector<Range> longest_first(std::span<const int> starts);

}  // namespace faultsweep
