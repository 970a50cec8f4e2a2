// Launching kernels, and the sums that their threads share. Every sum has a fixed order.
#pragma once

#include <algorithm>

#include "kernels/cuda/gpu.cuh"
#include "kernels/ops/team.h"
#include "kernels/scalar.h"

namespace faultsweep {

constexpr int kWarp = 32;
/// Threads in every block.
constexpr int kBlock = 256;
constexpr int kWarpsInBlock = kBlock / kWarp;
/// The shared memory that every supported card gives a block without being asked.
constexpr std::size_t kSharedBytes = 48 << 10;

struct Grid {
  Index blocks = 0;
  std::size_t shared_bytes = 0;
};

inline Grid thread_each(Index count) { return {ceil_div(count, kBlock)}; }
inline Grid warp_each(Index count) { return {ceil_div(count, kWarpsInBlock)}; }

template <class... Parameters, class... Arguments>
void launch(Gpu& gpu, void (*kernel)(Parameters...), Grid grid, const Arguments&... arguments) {
  if (grid.blocks == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(grid.blocks));
  config.blockDim = dim3(kBlock);
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = gpu.stream();
  must(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

__device__ inline Index block_index() { return blockIdx.x; }
__device__ inline Index thread_in_block() { return threadIdx.x; }
__device__ inline Index thread_index() { return block_index() * kBlock + thread_in_block(); }
__device__ inline Index warp_index() { return thread_index() / kWarp; }
__device__ inline Index lane_index() { return thread_in_block() % kWarp; }

/// The block's shared memory, of `Grid::shared_bytes`.
template <class T>
__device__ T* shared_memory() {
  extern __shared__ double block_memory[];
  return reinterpret_cast<T*>(block_memory);
}

/// Gives each of `Width` adjacent lanes their combined value. The whole warp must call it.
template <int Width = kWarp, class T, class Combine>
__device__ T warp_reduce(T value, Combine combine) {
  for (int step = Width / 2; step > 0; step /= 2) value = combine(value, __shfl_xor_sync(~0U, value, step));
  return value;
}

template <int Width = kWarp, class T>
__device__ T warp_sum(T value) {
  return warp_reduce<Width>(value, [](T a, T b) { return a + b; });
}

/// Gives each thread the sum over the threads in its lane of every warp. `shared` holds kBlock values.
template <class T>
__device__ T sum_across_warps(T value, T* shared) {
  shared[thread_in_block()] = value;
  __syncthreads();
  T sum = 0;
  for (Index warp = 0; warp < kWarpsInBlock; ++warp) sum += shared[warp * kWarp + lane_index()];
  __syncthreads();
  return sum;
}

template <class Op>
__global__ void each_kernel(Op op, Index count) {
  if (thread_index() < count) op.at(thread_index());
}

/// The CUDA body of an op that is `at(i)` for each i below `count()`.
template <class Op>
void launch_each(Gpu& gpu, const Op& op) {
  launch(gpu, each_kernel<Op>, thread_each(op.count()), op, op.count());
}

struct Warp : Share {
  __device__ static float sum(float value) { return warp_sum(value); }
  __device__ static float top(float value) {
    return warp_reduce(value, [](float a, float b) { return at_least(a, b); });
  }
};

template <class Op>
__global__ void warps_kernel(Op op, Index count) {
  if (warp_index() < count) op.at(warp_index(), Warp{{lane_index(), kWarp}});
}

/// The CUDA body of an op that is `at(row, team)` for each row below `count()`: a warp's lanes share a row.
template <class Op>
void launch_warps(Gpu& gpu, const Op& op) {
  launch(gpu, warps_kernel<Op>, warp_each(op.count()), op, op.count());
}

struct OneColumn {
  Index column;

  template <class Body>
  FS_SHARED void operator()(Index /*count*/, const Body& body) const {
    body(column);
  }
  template <int Size, class Body>
  FS_SHARED void blocks(Index /*count*/, const Body& body) const {
    body(column, std::integral_constant<int, 1>());
  }
};

template <class Op>
__global__ void rows_kernel(Op op, Index count) {
  if (thread_index() < count) op.row(thread_index() / op.width(), OneColumn{thread_index() % op.width()});
}

/// The CUDA body of an op whose columns are independent (see Cpu::for_rows): a thread for each column of each row.
template <class Op>
void launch_rows(Gpu& gpu, const Op& op) {
  launch(gpu, rows_kernel<Op>, thread_each(op.rows() * op.width()), op, op.rows() * op.width());
}

}  // namespace faultsweep
