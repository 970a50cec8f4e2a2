#pragma once

#include "baselines/classical/rbf_kernel.h"

namespace faultsweep {

struct RbfShape {
  Index width = 0;
  Index classes = 0;
  double gamma = 0;
};

/// A fitted one-against-one machine. A class's score is its worst decision against another, so one that beats all the
/// others wins.
class RbfMachine {
 public:
  RbfMachine() = default;
  /// Checks the tensors, which must outlive it.
  RbfMachine(const State& learned, const RbfShape& shape);

  void score(const SparseRows& rows, Out<2> out) const;

 private:
  void decide(const std::vector<double>& kernel, Out<1> out) const;

  std::vector<int> labels_;    ///< The classes with training rows, in LIBSVM's order.
  std::vector<Index> firsts_;  ///< Where each one's support vectors begin.
  std::vector<double> offsets_;
  View<const double, 2> coefficients_;
  RbfKernel kernel_;
};

}  // namespace faultsweep
