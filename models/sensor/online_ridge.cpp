#include "models/sensor/online_ridge.h"

#include <Eigen/Cholesky>
#include <stdexcept>
#include <utility>

namespace faultsweep {
namespace {

using Matrix = Eigen::MatrixXd;

/// Our row-major [a, b] is Eigen's column-major [b, a].
auto flipped(View<const double, 2> view) {
  return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(view.data, view.shape[1], view.shape[0],
                                                           Eigen::OuterStride<>(view.stride[0]));
}

std::vector<double> values_of(const Matrix& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

}  // namespace

struct OnlineRidge::Matrices {
  Matrix information;  ///< Its lower triangle.
  Matrix beta;
  Matrix correlation;  ///< Hᵀ (Y − H β) of the chunk in hand.
  Eigen::LLT<Matrix> factor;
  bool factored = false;
};

OnlineRidge::OnlineRidge(Index nodes, Index outputs, double ridge_c) : matrices_(std::make_unique<Matrices>()) {
  matrices_->information = Matrix::Identity(nodes, nodes) / ridge_c;
  matrices_->correlation = matrices_->beta = Matrix::Zero(nodes, outputs);
}

OnlineRidge::OnlineRidge(View<const double, 2> information, View<const double, 2> beta)
    : OnlineRidge(beta.shape[1], beta.shape[0], 1) {
  matrices_->information = flipped(information);
  matrices_->beta = flipped(beta);
}

OnlineRidge::~OnlineRidge() = default;

// Its β starts at zero, so the next chunk's end solves for all of it.
void OnlineRidge::add_output(View<const double, 1> correlation) {
  for (Matrix* matrix : {&matrices_->beta, &matrices_->correlation})
    matrix->conservativeResizeLike(Matrix::Zero(matrix->rows(), matrix->cols() + 1));
  matrices_->correlation.rightCols(1) = flipped(correlation.batched());
}

void OnlineRidge::add(View<const double, 2> hidden, View<const double, 2> targets) {
  Matrices& m = *matrices_;
  const auto h = flipped(hidden);
  m.correlation.noalias() += h.transpose() * (flipped(targets).transpose() - h * m.beta);
  m.information.selfadjointView<Eigen::Lower>().rankUpdate(h.transpose());
  // For a few rows, updating the factor is cheaper than finding it again.
  m.factored = m.factored && 16 * h.rows() <= h.cols();
  for (Index row = 0; m.factored && row < h.rows(); ++row) m.factor.rankUpdate(Eigen::VectorXd(h.row(row)));
}

void OnlineRidge::end_chunk() {
  Matrices& m = *matrices_;
  if (!std::exchange(m.factored, true)) m.factor.compute(m.information);
  if (m.factor.info() != Eigen::Success)
    throw std::runtime_error("the hidden layer's outputs are singular; lower ridge_c");
  m.beta += m.factor.solve(m.correlation);
  m.correlation.setZero();
}

std::vector<double> OnlineRidge::beta() const { return values_of(matrices_->beta); }
std::vector<double> OnlineRidge::information() const {
  return values_of(matrices_->information.selfadjointView<Eigen::Lower>());
}

}  // namespace faultsweep
