#include <numeric>

#include "tests/kernels/reference/reference.h"

namespace faultsweep::reference {
namespace {

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

void k_max(const Tensors& t) {
  const auto from = t.indices("from");
  const auto to = t.indices("to");
  const auto values = t.in<2>("values");
  for (std::size_t span = 0; span < from.size(); span += 2) {
    for (Index column = 0; column < values.shape[1]; ++column) {
      std::vector<Index> rows(from[span + 1] - from[span]);
      std::iota(rows.begin(), rows.end(), from[span]);
      std::ranges::stable_sort(rows, std::greater(), [&](Index row) { return values[row][column]; });
      rows.resize(std::min(std::ssize(rows), to[span + 1] - to[span]));
      std::ranges::sort(rows);
      for (Index i = 0; i < std::ssize(rows); ++i) t.out<2>("pooled")[to[span] + i][column] = values[rows[i]][column];
    }
  }
}

void activate(const Tensors& t) {
  const auto y = t.out<2>("y");
  const auto x = t.in<2>("x");
  const auto bias = t.in<1>("bias");
  const bool smooth = t.whole("tanh") != 0;
  for (Index i = 0; i < t.indices("spans").back() * bias.size(); ++i) {
    const double sum = x.data[i] + bias[i % bias.size()];
    y.data[i] = smooth ? std::tanh(sum) : std::max(0.0, sum);
  }
}

void probabilities(const Tensors& t) {
  const auto scores = t.out<2>("scores");
  for (Index row = 0; row < scores.shape[0]; ++row) {
    const auto p = scores[row];
    for (Index j = 0; j < p.size(); ++j) p[j] = std::exp(t.in<2>("logits")[row][j] + t.in<1>("bias")[j]);
    const double total = std::accumulate(p.data, p.data + p.size(), 0.0);
    for (Index j = 0; j < p.size(); ++j) p[j] /= t.whole("exclusive") != 0 ? total : 1 + p[j];
  }
}

void wide_mix(const Tensors& t) {
  const auto words = t.indices("word_of");
  const auto projections = t.in<2>("projections");
  const auto maps = t.out<2>("maps");
  const Index taps = projections.shape[1] / maps.shape[1];
  Index row = 0;
  t.for_statements([&](Index, Index first, Index length, Index) {
    for (Index start = 1 - taps; start < length; ++start, ++row) {
      for (Index column = 0; column < projections.shape[1]; ++column) {
        const Index position = start + column / maps.shape[1];
        if (position >= 0 && position < length)
          maps[row][column % maps.shape[1]] += projections[words[first + position]][column];
      }
    }
  });
}

template <bool Lstm>
void recurrence(const Tensors& t) {
  const auto words = t.indices("word_of");
  const auto states = t.out<2>("states");
  const Index n = states.shape[1];
  const auto affine = [&](const char* name, int bias, const double* x) {
    const auto matrix = t.in<2>(name);
    std::vector<double> sums(matrix.shape[0]);
    std::copy_n(t.in<2>("biases")[bias].data, sums.size(), sums.begin());
    for (Index i = 0; i < matrix.shape[0]; ++i)
      sums[i] += std::inner_product(x, x + matrix.shape[1], matrix[i].data, 0.0);
    return sums;
  };
  t.for_statements([&](Index, Index first, Index length, Index) {
    std::vector<double> h(n);
    std::vector<double> c(n);
    for (Index step = 0; step < length; ++step) {
      const Index token = first + (t.whole("reversed") != 0 ? length - 1 - step : step);
      const auto a = affine("input", 0, t.in<2>("vectors")[words[token]].data);
      const auto b = affine("hidden", 1, h.data());
      for (Index i = 0; i < n; ++i) {
        const auto sum = [&](Index gate) { return a[gate * n + i] + b[gate * n + i]; };
        if (Lstm) {
          c[i] = logistic(sum(1)) * c[i] + logistic(sum(0)) * std::tanh(sum(2));
          h[i] = logistic(sum(3)) * std::tanh(c[i]);
        } else {
          h[i] = std::lerp(std::tanh(a[2 * n + i] + logistic(sum(0)) * b[2 * n + i]), h[i], logistic(sum(1)));
        }
        states[token][i] = h[i];
      }
    }
  });
}

}  // namespace

Table baseline_ops() {
  return {{"k_max", k_max},       {"activate", activate},     {"probabilities", probabilities},
          {"wide_mix", wide_mix}, {"lstm", recurrence<true>}, {"gru", recurrence<false>}};
}

}  // namespace faultsweep::reference
