#pragma once

#include <deque>

#include "kernels/buffer.h"
#include "models/classifier.h"

namespace faultsweep {

/// A matrix that a network keeps. A vector is a matrix of one row.
struct Weight {
  std::string name;
  Out<2> value;
  /// What the backward pass leaves. It stays absent for a weight that is not trained, such as a running mean.
  Out<2> gradient = {};
  /// The rows that `gradient` holds, if not all.
  Indices gradient_rows = {};
};

/// A network's weights, and their optimiser.
class Weights {
 public:
  Weights(Device& device, std::uint32_t seed) : device_(device), seed_(seed) {}

  /// Uninitialised. Its owner points `gradient` at memory of its own, or leaves it untrained.
  Weight& add(const std::string& name, Index rows, Index columns);
  /// The same, with room for the whole gradient.
  Weight& add_trained(const std::string& name, Index rows, Index columns);

  void fill(Out<1> values, float value);
  /// Uniform within ±bound. Each call draws new numbers.
  void randomise(Out<2> values, double bound);

  /// One Adam step on every weight that has a gradient.
  void update(float learning_rate, Indices step);

  /// Copies the values into `state`, reusing its memory, or back out of it.
  void save(State& state) const;
  void load(const State& state);

  std::uint32_t seed() const { return seed_; }
  const std::deque<Weight>& all() const { return weights_; }

 private:
  Device& device_;
  std::uint32_t seed_;
  Index draws_ = 0;
  std::deque<Weight> weights_;
  std::deque<Buffer<float>> memory_;
  std::map<const Weight*, Out<3>> moments_;
};

}  // namespace faultsweep
