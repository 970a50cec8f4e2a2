// The layers between a network's feature maps and its scores. Each `backward` follows a training pass.
#pragma once

#include <optional>

#include "kernels/ops/activation.h"
#include "kernels/ops/noise.h"
#include "kernels/ops/pooling.h"
#include "models/neural/network.h"

namespace faultsweep {

inline Spans token_spans(const Batch& batch) { return {batch.ragged.starts, batch.ragged.tokens()}; }

/// k-max pooling, with k set by the spans.
class PoolingLayer {
 public:
  explicit PoolingLayer(const NetworkContext& context) : device_(context.device) {}

  /// Returns [row of to, column], or fills `pooled` if it is given.
  Out<2> forward(Spans from, Spans to, In<2> values, Out<2> pooled = {});
  /// Returns the values' gradient.
  Out<2> backward(In<2> d_pooled);

 private:
  Device& device_;
  Buffer<float> pooled_memory_{device_};
  Buffer<int> chosen_memory_{device_};
  Buffer<float> gradient_memory_{device_};
  KMax last_;
};

/// A bias and an activation. Rows outside the spans become zeros.
class ActivationLayer {
 public:
  ActivationLayer(const NetworkContext& context, const std::string& name, Activation function, Index columns);

  void initialise() { weights_.fill(bias_.value[0], 0); }
  Out<2> forward(Spans spans, In<2> x);
  /// `gradient` comes in as the output's and leaves as x's.
  void backward(Out<2> gradient);

 private:
  Device& device_;
  Weights& weights_;
  Weight& bias_;
  Buffer<float> output_memory_{device_};
  Buffer<float> d_bias_memory_{device_};
  Activate last_;
};

/// Dropout, a dense layer, and a softmax or without `exclusive` a sigmoid for each class.
class DenseHead {
 public:
  DenseHead(const NetworkContext& context, Index features, bool exclusive = true);
  static ParamSpecs params();

  void initialise();
  /// features: [statement, feature], which training overwrites.
  void forward(const Batch& batch, Mode mode, Out<2> features, Out<2> scores);
  /// Returns the features' gradient.
  Out<2> backward(In<2> d_scores);

 private:
  Device& device_;
  Weights& weights_;
  Weight& dense_;
  Weight& bias_;
  Buffer<float> logits_memory_{device_};
  Buffer<float> gradient_memory_{device_};
  Dropout dropout_;
  Probabilities last_;
};

}  // namespace faultsweep
