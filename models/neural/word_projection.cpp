#include "models/neural/word_projection.h"

#include "kernels/ops/matmul.h"

namespace faultsweep {

WordProjection::WordProjection(const NetworkContext& context, Index width)
    : device_(context.device),
      weight_(context.weights.add_trained("projection", context.params.whole("embedding_dim"), width)) {}

Out<2> WordProjection::forward(In<2> vectors) {
  vectors_ = vectors;
  const Out<2> projections = projections_memory_.shaped(resident_ + vectors.shape[0], weight_.value.shape[1]);
  device_.run(Matmul{vectors, weight_.value, projections.rows(resident_, vectors.shape[0])});
  return projections;
}

Out<2> WordProjection::gradient() { return gradient_memory_.shaped(vectors_.shape[0], weight_.value.shape[1]); }

void WordProjection::backward(Out<2> d_vectors) {
  device_.run(Matmul{transposed(vectors_), gradient(), weight_.gradient});
  device_.run(Matmul{gradient(), transposed(weight_.value), d_vectors});
}

int WordProjection::keep_resident(In<2> table, Index most_words, Index bytes) {
  const Index width = weight_.value.shape[1];
  resident_ = std::min(table.shape[0], bytes / (4 * width));
  // Room for any batch's other words too, because growing would lose the resident ones.
  const Index others = device_.capacity(std::min(table.shape[0] - resident_, most_words));
  const Out<2> projections = projections_memory_.shaped(resident_ + others, width);
  device_.run(Matmul{table.rows(0, resident_), weight_.value, projections.rows(0, resident_)});
  return static_cast<int>(resident_);
}

}  // namespace faultsweep
