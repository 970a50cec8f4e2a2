#pragma once

#include "kernels/ops/primary_capsules.h"
#include "kernels/ops/routing.h"
#include "kernels/ops/squash.h"
#include "models/neural/text_classifier.h"

namespace faultsweep {

/// Feature maps → primary capsules → dynamic routing → the class capsules' lengths.
class CapsuleHead {
 public:
  /// Each of `maps` feature maps, `features` wide, gets capsules of its own.
  CapsuleHead(const NetworkContext& context, Index maps, Index features);

  static ParamSpecs params();
  /// The same, with the sizes of Sabour, Frosst and Hinton (2017).
  static ParamSpecs sabours_params();
  static Index floats(const Params& params, const BatchSize& batch, Index classes, Index maps, Index features);

  void initialise();
  /// features: [token, map × feature]. scores: [statement, class].
  void forward(const Batch& batch, Mode mode, In<2> features, Out<2> scores);
  /// Returns the features' gradient.
  Out<2> backward(In<2> d_scores);

 private:
  /// [token, map × column] as [map, token, column].
  template <class T>
  View<T, 3> by_map(View<T, 2> rows) const {
    return rows.reshaped(rows.shape[0], maps_, rows.shape[1] / maps_).swapped();
  }
  Out<3> per_map(Out<2> weights) const { return weights.reshaped(maps_, weights.shape[0] / maps_, weights.shape[1]); }
  Out<3> per_class(Out<2> weights) const {
    return weights.reshaped(classes_, weights.shape[0] / classes_, weights.shape[1]);
  }

  Device& device_;
  Weights& weights_;
  Index maps_;
  Index classes_;
  CapsuleLayout layout_;
  bool token_scaling_;
  Weight& primary_;    ///< [map × feature, capsule × dim]
  Weight& bias_;       ///< [1, map × capsule × dim]
  Weight& transform_;  ///< [class × class dim, layout]
  Routing routing_;

  Buffer<float> sums_memory_{device_};
  Buffer<float> capsules_memory_{device_};
  Buffer<float> d_class_capsules_memory_{device_};
  Buffer<float> d_capsules_memory_{device_};
  Buffer<float> d_sums_memory_{device_};
  Buffer<float> d_features_memory_{device_};
  In<2> features_;
  PrimaryCapsules squashing_;
  Lengths lengths_;
};

}  // namespace faultsweep
