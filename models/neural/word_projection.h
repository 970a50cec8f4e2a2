#pragma once

#include "models/neural/network.h"

namespace faultsweep {

/// One product that takes each distinct word of a batch through all of a network's first filters.
class WordProjection {
 public:
  WordProjection(const NetworkContext& context, Index width);

  /// [dim, column]
  Out<2> weights() const { return weight_.value; }

  /// Returns [word, column].
  Out<2> forward(In<2> vectors);
  /// Where the layer above puts the projections' gradient before `backward`.
  Out<2> gradient();
  void backward(Out<2> d_vectors);
  /// As Network's.
  int keep_resident(In<2> table, Index most_words, Index bytes);

 private:
  Device& device_;
  Weight& weight_;
  Index resident_ = 0;
  Buffer<float> projections_memory_{device_};
  Buffer<float> gradient_memory_{device_};
  In<2> vectors_;
};

}  // namespace faultsweep
