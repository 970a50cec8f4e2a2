// A block takes one group of capsules at one token. The group is contiguous both as [type, dim] and as [dim, lane], so
// it turns from one into the other in shared memory, and every load and store is in order.
#include "kernels/cuda/launch.cuh"
#include "kernels/ops/primary_capsules.h"
#include "kernels/ops/squash.h"

namespace faultsweep {
namespace {

constexpr int kLanes = CapsuleLayout::kLanes;
/// Adjacent threads that share one type's dims.
constexpr int kTeam = kBlock / kLanes;

/// A [type, dim] tile. An odd width puts a column's elements in different banks.
FS_SHARED Out<2>::Shape tile_shape(const CapsuleLayout& layout) { return {kLanes, layout.dim | 1}; }

struct Group {
  const PrimaryCapsules& op;
  Index token = block_index() / op.layout.groups();
  Index first_type = block_index() % op.layout.groups() * kLanes;
  Out<2> tile{shared_memory<float>(), tile_shape(op.layout)};
  Out<1> mine = tile[thread_in_block() / kTeam];
  Index type = first_type + thread_in_block() / kTeam;
  bool live = token < op.ragged.live_tokens() && type < op.layout.types;

  __device__ Index column(Index d) const { return type * op.layout.dim + d; }
  __device__ float s(Index d) const { return live ? op.s[token][column(d)] + op.bias[column(d)] : 0; }
  __device__ float share() const { return live ? op.share(token) : 0; }

  /// This thread's dims of its type.
  template <class Body>
  __device__ void each_dim(const Body& body) const {
    Share{thread_in_block() % kTeam, kTeam}.each(op.layout.dim, body);
  }
  /// This thread's share of the group as `body(in the tile, in op.capsules)`.
  template <class Body>
  __device__ void each_laid_out(const Body& body) const {
    float* laid_out = &op.capsules[token][op.layout.offset(first_type)];
    Share{thread_in_block(), kBlock}.each(kLanes * op.layout.dim,
                                          [&](Index i) { body(tile[i % kLanes][i / kLanes], laid_out[i]); });
  }
};

__global__ void primary_kernel(PrimaryCapsules op) {
  const Group group{op};
  float squares = 0;
  group.each_dim([&](Index d) {
    group.mine[d] = group.s(d);
    squares += group.mine[d] * group.mine[d];
  });
  const float factor = group.share() * squash_factor(warp_sum<kTeam>(squares));
  group.each_dim([&](Index d) { group.mine[d] *= factor; });
  __syncthreads();
  group.each_laid_out([](const float& kept, float& laid_out) { laid_out = kept; });
}

__global__ void primary_backward_kernel(PrimaryCapsulesBackward op) {
  const Group group{op.forward};
  group.each_laid_out([](float& kept, const float& laid_out) { kept = laid_out; });
  __syncthreads();
  float squares = 0;
  float along = 0;
  group.each_dim([&](Index d) {
    const float s = group.s(d);
    squares += s * s;
    along += s * group.mine[d];
  });
  squares = warp_sum<kTeam>(squares);
  const float bend = group.share() * squash_bend(squares) * warp_sum<kTeam>(along);
  const float factor = group.share() * squash_factor(squares);
  if (group.type >= op.forward.layout.types) return;
  group.each_dim([&](Index d) {
    op.d_s[group.token][group.column(d)] = group.live ? factor * group.mine[d] + bend * group.s(d) : 0;
  });
}

Grid grid_of(const PrimaryCapsules& op) {
  return {op.ragged.tokens() * op.layout.groups(), sizeof(float) * kLanes * tile_shape(op.layout)[1]};
}

}  // namespace

void PrimaryCapsules::run(Gpu& gpu) const { launch(gpu, primary_kernel, grid_of(*this), *this); }
void PrimaryCapsulesBackward::run(Gpu& gpu) const { launch(gpu, primary_backward_kernel, grid_of(forward), *this); }

}  // namespace faultsweep
