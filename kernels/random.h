// Counter-based random numbers: a value depends on its seed, purpose and position, never on who draws it.
#pragma once

#ifdef __CUDACC__
#define R123_CUDA_DEVICE __host__ __device__
#endif
#define R123_USE_SSE 0
#include <Random123/philox.h>

#include <cstdint>

#include "kernels/portable.h"

namespace faultsweep {

/// The numbers are part of every seeded result: add to the end.
enum class Purpose : std::uint8_t {
  kWeights,
  kDropout,
  kWordDropout,
  kBatches,
  kWord2vec,
  kFoodSources,
  kBeeMoves,
  kResampling,
  kSplit,
  kSynthetic,
  kCases,
  kFeatureDropout,
  kForest,
  kSearch,
  kBootstrap,
};

struct Random {
  std::uint32_t seed = 0;
  Purpose purpose = Purpose::kWeights;

  /// Four independent 32-bit words for one position. `a` may use all 64 bits, the others 32.
  FS_SHARED philox4x32_ctr_t bits(Index a, Index b = 0, Index c = 0) const {
    using Word = std::uint32_t;
    const philox4x32_ctr_t counter = {
        {static_cast<Word>(a), static_cast<Word>(a >> 32), static_cast<Word>(b), static_cast<Word>(c)}};
    const philox4x32_key_t key = {{seed, static_cast<Word>(purpose)}};
    return philox4x32_R(10, counter, key);
  }
};

/// Uniform in (0, 1).
FS_SHARED double unit_interval(std::uint32_t bits) { return (bits + 0.5) * 0x1p-32; }
/// Uniform in (−1, 1).
FS_SHARED double signed_unit(std::uint32_t bits) { return 2 * unit_interval(bits) - 1; }
/// Uniform among 0 to count − 1.
FS_SHARED Index below(std::uint32_t bits, Index count) {
  return static_cast<Index>((bits * static_cast<std::uint64_t>(count)) >> 32);
}

}  // namespace faultsweep
