#include "kernels/ops/loss.h"
#include "tests/kernels/reference/reference.h"

namespace faultsweep::reference {
namespace {

void matmul(const Tensors& t) {
  const auto a = t.in<3>("a");
  const auto b = t.in<3>("b");
  const auto product = t.out<3>("product");
  const bool flip_a = t.whole("a_transposed") != 0;
  const bool flip_b = t.whole("b_transposed") != 0;
  if (t.has("before")) std::copy_n(t.in<3>("before").data, product.size(), product.data);
  for (Index item = 0; item < product.shape[0]; ++item) {
    for (Index i = 0; i < product.shape[1]; ++i) {
      for (Index j = 0; j < product.shape[2]; ++j) {
        for (Index p = 0; p < a.shape[flip_a ? 1 : 2]; ++p) {
          product[item][i][j] += (flip_a ? a[item][p][i] : a[item][i][p]) * (flip_b ? b[item][j][p] : b[item][p][j]);
        }
      }
    }
  }
}

void column_sum(const Tensors& t) {
  const auto values = t.in<2>("values");
  for (Index i = 0; i < values.size(); ++i) t.out<1>("sums")[i % values.shape[1]] += values.data[i];
}

/// Calls `use(row, column, uniform)` on each element.
template <class Use>
void for_draws(View<double, 2> values, Random random, Index stream, const Use& use) {
  const Index draws = ceil_div(values.shape[1], 4);
  for (Index row = 0; row < values.shape[0]; ++row) {
    for (Index column = 0; column < values.shape[1]; ++column) {
      use(row, column, unit_interval(random.bits(column % draws, row, stream).v[column / draws]));
    }
  }
}

void fill_uniform(const Tensors& t) {
  const auto values = t.out<2>("values");
  for_draws(values, {7, Purpose::kWeights}, 3,
            [&](Index row, Index column, double uniform) { values[row][column] = uniform / 2 - 0.25; });
}

void dropout(const Tensors& t) {
  const auto y = t.out<2>("y");
  for_draws(y, {7, Purpose::kDropout}, t.whole("step"), [&](Index row, Index column, double uniform) {
    y[row][column] = uniform < 0.25 ? 0 : t.in<2>("x")[row][column] / 0.75;
  });
}

void batch_norm(const Tensors& t) {
  const auto x = t.in<2>("x");
  const auto y = t.out<2>("y");
  const Index live = t.whole("live");
  const double rows = t.number("live");
  for (Index column = 0; column < x.shape[1]; ++column) {
    double mean = 0;
    double squares = 0;
    for (Index row = 0; row < live; ++row) mean += x[row][column] / rows;
    for (Index row = 0; row < live; ++row) squares += std::pow(x[row][column] - mean, 2);
    const double scale = t.in<1>("gain")[column] / std::sqrt(squares / rows + 1e-5);
    const double bias = t.in<1>("bias")[column];
    for (Index row = 0; row < live; ++row) y[row][column] = std::max(0.0, (x[row][column] - mean) * scale + bias);
    t.out<1>("running_mean")[column] = 0.9 * t.in<1>("old_mean")[column] + 0.1 * mean;
    t.out<1>("running_variance")[column] =
        0.9 * t.in<1>("old_variance")[column] + 0.1 * squares / std::max(rows - 1, 1.0);
  }
}

double row_loss(LossKind kind, double gamma, View<const double, 1> scores, Index label) {
  const auto focal = [&](double p) { return -std::pow(1 - p, gamma) * std::log(p); };
  double total = 0;
  double one_vs_rest = 0;
  double margin = 0;
  for (Index j = 0; j < scores.size(); ++j) {
    total += scores[j];
    one_vs_rest += focal(j == label ? scores[j] : 1 - scores[j]);
    margin +=
        j == label ? std::pow(std::max(0.0, 0.9 - scores[j]), 2) : 0.5 * std::pow(std::max(0.0, scores[j] - 0.1), 2);
  }
  if (kind == LossKind::kCrossEntropy) return -std::log(scores[label]);
  if (kind == LossKind::kNormalised) return focal(scores[label] / total);
  return kind == LossKind::kMargin ? margin : one_vs_rest;
}

void loss(const Tensors& t) {
  const auto labels = t.indices("labels");
  const auto losses = t.out<1>("losses");
  std::copy_n(t.in<1>("before").data, losses.size(), losses.data);
  for (Index row = 0; row < t.whole("live"); ++row) {
    losses[row] +=
        t.in<1>("class_weights")[labels[row]] *
        row_loss(static_cast<LossKind>(t.whole("kind")), t.number("gamma"), t.in<2>("scores")[row], labels[row]);
  }
}

void adam(const Tensors& t) {
  const auto rows = t.indices("rows");
  const auto values = t.out<2>("values");
  const double step = t.number("step");
  for (Index row = 0; row < values.shape[0]; ++row) {
    const auto listed = std::ranges::find(rows, row);
    for (Index i = 0; i < values.shape[1]; ++i) {
      const double gradient = listed == rows.end() ? 0 : t.in<2>("gradients")[listed - rows.begin()][i];
      const double first = t.out<2>("first")[row][i] = 0.9 * t.in<2>("old_first")[row][i] + 0.1 * gradient;
      const double second = t.out<2>("second")[row][i] =
          0.999 * t.in<2>("old_second")[row][i] + 0.001 * gradient * gradient;
      values[row][i] = t.in<2>("old_values")[row][i] - 0.125 * first / (1 - std::pow(0.9, step)) /
                                                           (std::sqrt(second / (1 - std::pow(0.999, step))) + 1e-8);
    }
  }
}

}  // namespace

Table dense_ops() {
  return {{"matmul", matmul},   {"column_sum", column_sum}, {"fill_uniform", fill_uniform},
          {"dropout", dropout}, {"batch_norm", batch_norm}, {"loss", loss},
          {"adam", adam}};
}

}  // namespace faultsweep::reference
