#pragma once

#include <cmath>

#include "kernels/ops/op.h"
#include "kernels/ops/team.h"

namespace faultsweep {

/// A capsule's length from its sum of squares. It is never 0, so it can be divided by.
FS_SHARED float capsule_length(float squares) { return sqrtf(squares + 1e-12F); }

/// squash(s) = s × this.
FS_SHARED float squash_factor(float squares) {
  const float length = capsule_length(squares);
  return length / (1 + length * length);
}

/// The gradient of s is squash_factor × d_v + s × (s · d_v) × this.
FS_SHARED float squash_bend(float squares) {
  const float length = capsule_length(squares);
  const float inverse = 1 / (1 + length * length);
  return (2 * inverse - 1) * inverse / length;
}

/// Shrinks each row to a length below 1 and keeps its direction: v = s |s| / (1 + |s|²), plus `base` if given.
/// s, v, base: [capsule, dim]. A zero row stays zero.
struct Squash {
  In<2> s;
  Out<2> v;
  In<2> base = {};
  FS_OP;
};

struct SquashBackward {
  In<2> s;
  In<2> d_v;
  Out<2> d_s;
  FS_OP;
};

/// lengths[c] = |v[c]|. v: [capsule, dim].
struct Lengths {
  In<2> v;
  Out<1> lengths;
  FS_OP;

  Index count() const { return lengths.size(); }
  template <class Team = Alone>
  FS_SHARED void at(Index capsule, Team team = {}) const {
    float squares = 0;
    team.each(v.shape[1], [&](Index d) { squares += v[capsule][d] * v[capsule][d]; });
    squares = Team::sum(squares);
    if (team.first == 0) lengths[capsule] = capsule_length(squares);
  }
};

struct LengthsBackward {
  Lengths forward;
  In<1> d_lengths;
  Out<2> d_v;
  FS_OP;

  Index count() const { return d_lengths.size(); }
  template <class Team = Alone>
  FS_SHARED void at(Index capsule, Team team = {}) const {
    const float scale = d_lengths[capsule] / forward.lengths[capsule];
    team.each(d_v.shape[1], [&](Index d) { d_v[capsule][d] = scale * forward.v[capsule][d]; });
  }
};

}  // namespace faultsweep
