#pragma once

#include "baselines/classical/rbf_pair.h"

namespace faultsweep {

/// Most rows end with a coefficient of zero or of the whole cost. So this is Osuna's decomposition: fit some rows while
/// the others keep theirs, swap in those that are farthest on the wrong side of their margin, and repeat until none is
/// on the wrong side. That meets the same optimality conditions as one fit of them all.
PairMachine fit_in_chunks(Device& cpu, const SparseRows& table, const PairRows& pair, const RbfSettings& settings,
                          Buffer<double>& memory);

}  // namespace faultsweep
