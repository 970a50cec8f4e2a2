#pragma once

#include <algorithm>

#include "kernels/cpu/simd.h"
#include "kernels/device.h"
#include "kernels/stopwatch.h"

namespace faultsweep {

struct EveryColumn {
  template <class Body>
  void operator()(Index count, const Body& body) const {
#pragma omp simd
    for (Index column = 0; column < count; ++column) body(column);
  }

  /// Calls `body(first column, constant count)`. Blocks may overlap, so `body` must not add to what it finds.
  template <int Size, class Body>
  void blocks(Index count, const Body& body) const {
    for (Index first = 0; first < count && count >= Size; first += Size)
      body(std::min(first, count - Size), std::integral_constant<int, Size>());
    for (Index first = 0; first < count && count < Size; ++first) body(first, std::integral_constant<int, 1>());
  }
};

class Cpu final : public Device {
 public:
  explicit Cpu(int thread_count, InstructionSet set = best_instruction_set());
  ~Cpu() override { release_scratch(); }

  /// Calls `body(simd, range)` on tiles of [0, count), across the threads. `work` is about the arithmetic in
  /// one item. Tiles depend on these two alone, so results do not depend on the threads.
  template <class Body>
  void for_ranges(Index count, Index work, const Body& body) {
    const Index size = std::max<Index>(1, kTileWork / std::max<Index>(1, work));
    const auto tile = [&](Index index) {
      const Range range{index * size, std::min(count, (index + 1) * size)};
      vectorised(instruction_set_, [&](auto simd) { body(simd, range); });
    };
    spread(ceil_div(count, size), std::cref(tile));
  }

  /// The same, calling `body(simd, item)` on each item.
  template <class Body>
  void for_items(Index count, Index work, const Body& body) {
    for_ranges(count, work, [&](auto simd, Range range) {
      for (Index item = range.begin; item < range.end; ++item) body(simd, item);
    });
  }

  /// The CPU body of an op that is `at(i)` for each i below `count()`.
  template <class Op>
  void for_each(const Op& op, Index work) {
    for_items(op.count(), work, [&](auto, Index item) { op.at(item); });
  }

  /// The CPU body of an op whose columns are independent: `row(r, columns)` for each r below `rows()`, in which
  /// `columns(count, body)` is a loop here and one thread's column on a GPU. `work` is for one column of one r.
  template <class Op>
  void for_rows(const Op& op, Index work) {
    for_items(op.rows(), work * op.width(), [&](auto, Index row) { op.row(row, EveryColumn()); });
  }

  void replay(const std::vector<Index>& /*key*/, const std::function<void()>& work) override { work(); }
  void in_parts(Index count, Index size, const std::function<void(Device&, Range)>& work) override;
  Index capacity(Index live) const override { return live; }
  double seconds(const std::function<void()>& work) override;
  void synchronise() override {}
  void* allocate(std::size_t bytes) override;
  void release(void* memory) noexcept override;
  void zero(void* memory, std::size_t bytes) override;
  void upload(void* to, const void* from, std::size_t bytes) override;
  void download(void* to, const void* from, std::size_t bytes) override { upload(to, from, bytes); }

 private:
  /// A few microseconds of vector arithmetic: enough to be worth handing to another thread.
  static constexpr Index kTileWork = Index{1} << 18;

  void spread(Index tiles, const std::function<void(Index)>& tile);

  InstructionSet instruction_set_;
  Stopwatch clock_;
  double alone_until_ = 0;
};

void* tile_scratch_bytes(std::size_t bytes);

/// Aligned, uninitialised memory private to the calling thread, valid until its next request.
template <class T, class... Extents>
View<T, sizeof...(Extents)> tile_scratch(Extents... extents) {
  return {static_cast<T*>(tile_scratch_bytes(sizeof(T) * (extents * ...))), {static_cast<Index>(extents)...}};
}

/// Zeroes the rows from `live` on.
template <class T>
void clear_spare_rows(View<T, 2> view, Index live) {
  for (Index row = live; row < view.shape[0]; ++row) std::fill_n(view[row].data, view.shape[1], T{});
}

}  // namespace faultsweep
