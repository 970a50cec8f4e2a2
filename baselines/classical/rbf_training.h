#pragma once

#include "baselines/classical/rbf_pair.h"

namespace faultsweep {

/// Fits every pair of the classes that have rows, and returns an RbfMachine's tensors.
State train_rbf(Device& cpu, const SparseRows& rows, std::span<const int> labels, const RbfSettings& settings);

Index rbf_training_bytes(Index rows);

}  // namespace faultsweep
