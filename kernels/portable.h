// What code needs in order to compile for both the host and a GPU.
#pragma once

#include <cstddef>

#ifdef __CUDACC__
#define FS_SHARED __host__ __device__ __forceinline__
#define FS_LANES
#else
/// Marks a function that both the CPU body and the CUDA body of an op call.
#define FS_SHARED inline
/// Marks a short loop in such a function that a CPU should run as one vector.
#define FS_LANES _Pragma("omp simd")
#endif

/// Marks an op's CUDA body. A build without CUDA leaves it undefined and can open no GPU to call it with.
#define FS_CUDA_BODY __attribute__((weak))

namespace faultsweep {

using Index = std::ptrdiff_t;

FS_SHARED constexpr Index ceil_div(Index count, Index size) { return (count + size - 1) / size; }
FS_SHARED constexpr Index round_up(Index count, Index size) { return ceil_div(count, size) * size; }

struct Range {
  Index begin = 0;
  Index end = 0;

  FS_SHARED constexpr Index size() const { return end - begin; }
};

/// One of `parts` consecutive ranges that cover [0, count) and differ in size by at most one.
FS_SHARED constexpr Range even_part(Index count, Index parts, Index part) {
  return {count * part / parts, count * (part + 1) / parts};
}

}  // namespace faultsweep
