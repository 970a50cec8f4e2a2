// Threads that work on one item of an op together.
#pragma once

#include "kernels/portable.h"

namespace faultsweep {

/// This thread takes the elements first, first + stride, …
struct Share {
  Index first = 0;
  Index stride = 1;

  template <class Body>
  FS_SHARED void each(Index count, const Body& body) const {
    for (Index i = first; i < count; i += stride) body(i);
  }
  FS_SHARED void copy(const double* from, Index count, double* to) const {
    each(count, [&](Index i) { to[i] = from[i]; });
  }
};

/// A CPU's team, of one thread. A GPU's is a Warp, whose `sum` and `top` combine a value from each of its threads.
struct Alone : Share {
  static float sum(float value) { return value; }
  static float top(float value) { return value; }
};

}  // namespace faultsweep
