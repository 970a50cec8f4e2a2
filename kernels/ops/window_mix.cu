#include "kernels/cuda/launch.cuh"
#include "kernels/ops/gather.h"
#include "kernels/ops/window_mix.h"

namespace faultsweep {
namespace {

/// Rows that one thread sums at a time, so that each projection it loads is used that often.
constexpr int kRun = 4;

/// A thread takes one filter at kRun adjacent positions. Only the thread of a run's first token works.
__global__ void window_mix_kernel(WindowMix op) {
  if (thread_index() >= op.maps.size()) return;
  const Index token = thread_index() / op.filters();
  const Index filter = thread_index() % op.filters();
  if (token >= op.ragged.live_tokens()) {
    op.maps[token][filter] = 0;
    return;
  }
  const auto place = op.ragged.place_of(token);
  if (place.position % kRun != 0) return;
  const int* words = op.ragged.word_of.data + place.first;
  float sums[kRun] = {};
  for (Index tap = 0; tap < op.taps() && place.position + tap < place.length; ++tap) {
    const Index column = tap * op.filters() + filter;
    const Index reached = place.length - place.position - tap;
    for (int r = 0; r < kRun; ++r) {
      if (r < reached) sums[r] += op.own[words[place.position + tap + r]][column];
    }
    if (!op.weights) continue;
    const In<2> weights = op.ragged.pairs_of(place.statement, op.weights);
    for (Index j = 0; j < place.length; ++j) {
      const float projection = op.context[words[j]][column];
      for (int r = 0; r < kRun; ++r) {
        if (r < reached) sums[r] += weights[place.position + tap + r][j] * projection;
      }
    }
  }
  for (int r = 0; r < kRun; ++r) {
    if (place.position + r < place.length) op.maps[token + r][filter] = sums[r];
  }
}

/// A thread takes one column of one token. Summing by word comes after, or the commonest word would hold up the rest.
__global__ void token_gradient_kernel(WindowMix op, Out<2> d_own, Out<2> d_context) {
  const Index token = thread_index() / d_own.shape[1];
  const Index column = thread_index() % d_own.shape[1];
  if (token >= op.ragged.live_tokens()) return;
  const Index tap = column / op.filters();
  const Index filter = column % op.filters();
  const auto place = op.ragged.place_of(token);
  d_own[token][column] = place.position >= tap ? op.maps[token - tap][filter] : 0;
  if (!op.weights) return;
  const In<2> weights = op.ragged.pairs_of(place.statement, op.weights);
  float sum = 0;
  for (Index i = tap; i < place.length; ++i) sum += weights[i][place.position] * op.maps[place.first + i - tap][filter];
  d_context[token][column] = sum;
}

/// A warp takes one token's row of weights, kRun at a time, and its lanes share the filters.
__global__ void weight_gradient_kernel(WindowMixBackward op) {
  const WindowMix& mix = op.forward;
  const Index token = warp_index();
  if (token >= mix.ragged.live_tokens()) return;
  const auto place = mix.ragged.place_of(token);
  const Out<1> row = mix.ragged.pairs_of(place.statement, op.d_weights)[place.position];
  for (Index j = 0; j < place.length; j += kRun) {
    const float* contexts[kRun];
    for (int r = 0; r < kRun; ++r) {
      contexts[r] = mix.context[mix.ragged.word_of[place.first + at_most(j + r, place.length - 1)]].data;
    }
    float sums[kRun] = {};
    for (Index tap = 0; tap < mix.taps() && tap <= place.position; ++tap) {
      for (Index filter = lane_index(); filter < mix.filters(); filter += kWarp) {
        const float d_map = mix.maps[token - tap][filter];
        for (int r = 0; r < kRun; ++r) sums[r] += d_map * contexts[r][tap * mix.filters() + filter];
      }
    }
    for (int r = 0; r < kRun; ++r) {
      const float sum = warp_sum(sums[r]);
      if (lane_index() == 0 && j + r < place.length) row[j + r] = op.accumulate ? row[j + r] + sum : sum;
    }
  }
}

}  // namespace

void WindowMix::run(Gpu& gpu) const { launch(gpu, window_mix_kernel, thread_each(maps.size()), *this); }

void WindowMixBackward::run(Gpu& gpu) const {
  const Ragged& ragged = forward.ragged;
  const Out<3> by_token = gpu.scratch<float>(forward.weights ? 2 : 1, ragged.tokens(), d_own.shape[1]);
  const Out<2> own = by_token[0];
  const Out<2> context = forward.weights ? by_token[1] : Out<2>();
  launch(gpu, token_gradient_kernel, thread_each(own.size()), forward, own, context);
  gpu.run(SumByWord{ragged, own, d_own});
  if (context) gpu.run(SumByWord{ragged, context, d_context});
  if (d_weights) launch(gpu, weight_gradient_kernel, warp_each(ragged.tokens()), *this);
}

}  // namespace faultsweep
