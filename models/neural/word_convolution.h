#pragma once

#include "kernels/ops/attention.h"
#include "kernels/ops/window_mix.h"
#include "models/neural/text_classifier.h"
#include "models/neural/word_projection.h"

namespace faultsweep {

/// Attention between words, each word joined to its context, and a convolution over them for each window.
///
/// A batch repeats its words, so one product projects each distinct word through all of it. The projection's
/// columns are the query, the key, and for each window [tap, filter] for the word and then for the context.
class WordConvolution {
 public:
  WordConvolution(const NetworkContext& context, bool attends);

  static ParamSpecs params(bool attends);
  static Index projection_width(const Params& params, bool attends);
  /// Its memory, with that of two more copies of its maps.
  static Index floats(const Params& params, const BatchSize& batch, bool attends);

  void initialise();
  /// Returns [token, window × filter].
  Out<2> forward(const Batch& batch, In<2> vectors);
  void backward(const Batch& batch, Out<2> d_maps, Out<2> d_vectors);
  int keep_resident(In<2> table, Index most_words, Index bytes) {
    return projection_.keep_resident(table, most_words, bytes);
  }
  In<1> attention_weights() const { return attention_weights_; }

  Index windows() const { return std::ssize(windows_); }
  Index filters() const { return filters_; }

 private:
  struct Window {
    Index first_column;
    Index columns;  ///< For the word. As many follow for the context.
  };

  Out<2> own_part(Out<2> projections, Index window) const;
  Out<2> context_part(Out<2> projections, Index window) const;
  Attention attention(const Batch& batch) const;
  WindowMix mix(const Batch& batch, Index window, Out<2> maps) const;

  Device& device_;
  Weights& weights_;
  Index attention_dim_;  ///< 0 without attention.
  Index filters_;
  std::vector<Window> windows_;
  WordProjection projection_;
  Weight* score_vector_ = nullptr;

  Buffer<float> pairs_memory_{device_};
  Buffer<float> maps_memory_{device_};
  Buffer<float> by_token_memory_{device_};
  Out<2> projections_;
  Out<1> attention_weights_;
  Out<1> d_attention_weights_;
};

}  // namespace faultsweep
