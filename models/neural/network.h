#pragma once

#include "kernels/ops/loss.h"
#include "kernels/ops/ragged_plan.h"
#include "models/neural/weights.h"

namespace faultsweep {

enum class Mode : std::uint8_t { kTraining, kScoring };

/// What lies between the word vectors and the class scores. Both passes only run ops, so a GPU can replay them.
class Network {
 public:
  virtual ~Network() = default;

  /// Draws the first weights.
  virtual void initialise() = 0;
  /// vectors: [word, dim], for the batch's distinct words. scores: [statement, class].
  virtual void forward(const Batch& batch, Mode mode, In<2> vectors, Out<2> scores) = 0;
  /// After a training pass: leaves every weight's gradient, and the vectors'.
  virtual void backward(const Batch& batch, In<2> d_scores, Out<2> d_vectors) = 0;
  virtual LossFunction loss() const = 0;

  /// For a model that will only score: precomputes what it can for the first words of the embedding table, within
  /// `bytes`, and says for how many. Batches then list only the other words, at most `most_words` of them.
  virtual int keep_resident(In<2> /*table*/, Index /*most_words*/, Index /*bytes*/) { return 0; }
  /// False if a pass reads from the device or allocates, and so cannot be a graph.
  virtual bool replayable() const { return true; }
  /// [pair], from the last pass. Absent without attention.
  virtual In<1> attention_weights() const { return {}; }
};

struct NetworkContext {
  Device& device;
  Weights& weights;
  const Params& params;
  Index classes;
};
using NetworkFactory = std::function<std::unique_ptr<Network>(const NetworkContext&)>;

template <class Made, class... Arguments>
NetworkFactory factory_of(Arguments... arguments) {
  return [=](const NetworkContext& context) { return std::make_unique<Made>(context, arguments...); };
}

}  // namespace faultsweep
