#pragma once

#include "models/neural/network.h"
#include "models/text/corpus.h"

namespace faultsweep {

/// An embedding table under a network: one training step, and scoring.
class TextNetwork {
 public:
  /// Statements and tokens that scoring takes at a time. A statement is never cut to fit.
  static constexpr Index kScoredStatements = 128;
  static constexpr Index kScoredTokens = 4096;

  TextNetwork(Device& device, const Params& params, std::uint32_t seed, Index words, Index classes,
              const NetworkFactory& factory);

  /// Draws every weight. `vectors` [word, dim] is the embedding table.
  void initialise(const std::vector<float>& vectors);
  void weigh_classes(const std::vector<float>& class_weights);

  /// Adds a statement to the next training step.
  void add(const Statement& statement, int label) { plan_.add(statement, label); }
  /// Forward, backward and Adam on the statements added. `step` counts from 1.
  void train(Index step);
  /// The sum of the training rows' losses since the last call. It waits for the device.
  double take_loss();

  Scores scores(std::span<const Statement> statements);
  /// [word, word attended to]
  std::vector<float> attention_weights(const Statement& statement);
  /// Trades memory for latency. The weights must not change afterwards.
  void prepare_to_serve();

  Weights& weights() { return weights_; }
  LossFunction loss() const { return network_->loss(); }

 private:
  Out<2> vectors_of(const Batch& batch);
  /// Replays `work` with its batch's word vectors.
  void replay(const Batch& batch, Mode mode, const std::function<void(Out<2>)>& work);

  Device& device_;
  Index classes_;
  Index batch_size_;
  Index max_tokens_;
  float learning_rate_;
  float dropout_;
  std::uint32_t seed_;
  Weights weights_;
  Weight& embedding_;
  std::unique_ptr<Network> network_;
  int resident_ = 0;

  RaggedPlan plan_{device_};
  Buffer<float> vectors_memory_{device_};
  Buffer<float> d_vectors_memory_{device_};
  Buffer<float> scores_memory_{device_};
  Buffer<float> class_weights_memory_{device_};
  Buffer<float> losses_memory_{device_};
  In<1> class_weights_;
  Out<1> losses_;
};

}  // namespace faultsweep
