// LIBSVM on one class against another.
#pragma once

#include <libsvm/svm.h>

#include "baselines/classical/rbf_machine.h"
#include "baselines/classical/svm_common.h"
#include "kernels/buffer.h"

namespace faultsweep {

struct RbfSettings {
  RbfShape shape;
  double cost = 1;
  /// A pair of classes with more rows than this starts from a sample.
  Index most_at_once = 3200;
  /// Up to so many rows the kernel is computed beforehand, at 8 bytes a pair.
  Index most_precomputed = 8192;
  /// How far a row may end on the wrong side of its margin.
  double tolerance = 1e-3;
};

constexpr Index kKernelCacheMegabytes = 200;

/// Some rows in LIBSVM's form: as their kernel if they are few enough, since its own is several times slower.
class LibsvmRows {
 public:
  /// The kernel is kept in `memory`.
  LibsvmRows(Device& cpu, const SparseRows& rows, const RbfSettings& settings, Buffer<double>& memory);

  bool precomputed() const { return precomputed_; }
  svm_node* operator[](Index row) const { return nodes_.rows[row]; }

 private:
  Nodes<svm_node> nodes_;
  bool precomputed_;
};

/// Rows of a table: those of the first class, and then those of the second.
struct PairRows {
  std::vector<Index> rows;
  Index of_first = 0;
};

/// decision(x) = Σ coefficient × K(x, row) − offset, which is positive for the first class.
struct PairMachine {
  std::vector<Entry> support;  ///< Each a row and its coefficient.
  double offset = 0;
};

/// `head_starts`, if given, are added to the rows' decisions.
PairMachine fit_at_once(const LibsvmRows& table, const PairRows& pair, const RbfSettings& settings,
                        std::span<const double> head_starts = {});

}  // namespace faultsweep
