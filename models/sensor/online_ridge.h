#pragma once

#include <memory>
#include <vector>

#include "kernels/view.h"

namespace faultsweep {

/// OS-ELM's recursion for the output weights β, Eq. 11 to 15, on the host.
///
/// It keeps K = P⁻¹ = I/C + HᵀH and its Cholesky factor in place of P. Eq. 15 then reads K += HᵀH, which is the
/// same update without the subtraction that lets P drift.
class OnlineRidge {
 public:
  OnlineRidge(Index nodes, Index outputs, double ridge_c);
  /// Goes on from where another stood.
  OnlineRidge(View<const double, 2> information, View<const double, 2> beta);
  ~OnlineRidge();

  /// Adds rows to the chunk in hand. hidden: [node, row]. targets: [row, output].
  void add(View<const double, 2> hidden, View<const double, 2> targets);
  /// Eq. 14: β += P Hᵀ (Y − H β) over the chunk.
  void end_chunk();

  /// Adds an output whose Hᵀy over the rows so far is `correlation` [node].
  void add_output(View<const double, 1> correlation);

  /// [output, node]
  std::vector<double> beta() const;
  /// K, as [node, node].
  std::vector<double> information() const;

 private:
  struct Matrices;
  std::unique_ptr<Matrices> matrices_;
};

}  // namespace faultsweep
