#include "kernels/cuda/launch.cuh"
#include "kernels/ops/squash.h"

namespace faultsweep {
namespace {

/// Half a warp takes a capsule, which at the paper's 16 dims is one element a lane.
constexpr int kTeam = 16;

__device__ Index capsule_index() { return thread_index() / kTeam; }
__device__ Index first_dim() { return thread_index() % kTeam; }

/// The dot product of this team's rows, or 0 past the last. The whole warp must call it.
__device__ float team_dot(const In<2>& a, const In<2>& b) {
  const Index capsule = capsule_index();
  float sum = 0;
  if (capsule < a.shape[0]) {
    for (Index d = first_dim(); d < a.shape[1]; d += kTeam) sum += a[capsule][d] * b[capsule][d];
  }
  return warp_sum<kTeam>(sum);
}

__global__ void squash_kernel(Squash op) {
  const float factor = squash_factor(team_dot(op.s, op.s));
  const Index capsule = capsule_index();
  if (capsule >= op.s.shape[0]) return;
  for (Index d = first_dim(); d < op.s.shape[1]; d += kTeam) {
    op.v[capsule][d] = factor * op.s[capsule][d] + (op.base ? op.base[capsule][d] : 0);
  }
}

__global__ void squash_backward_kernel(SquashBackward op) {
  const float squares = team_dot(op.s, op.s);
  const float bend = squash_bend(squares) * team_dot(op.s, op.d_v);
  const float factor = squash_factor(squares);
  const Index capsule = capsule_index();
  if (capsule >= op.s.shape[0]) return;
  for (Index d = first_dim(); d < op.s.shape[1]; d += kTeam) {
    op.d_s[capsule][d] = factor * op.d_v[capsule][d] + bend * op.s[capsule][d];
  }
}

}  // namespace

void Squash::run(Gpu& gpu) const { launch(gpu, squash_kernel, thread_each(kTeam * s.shape[0]), *this); }
void SquashBackward::run(Gpu& gpu) const {
  launch(gpu, squash_backward_kernel, thread_each(kTeam * s.shape[0]), *this);
}
void Lengths::run(Gpu& gpu) const { launch_warps(gpu, *this); }
void LengthsBackward::run(Gpu& gpu) const { launch_warps(gpu, *this); }

}  // namespace faultsweep
