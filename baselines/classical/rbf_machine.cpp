#include "baselines/classical/rbf_machine.h"

#include <numeric>

#include "baselines/classical/svm_common.h"

namespace faultsweep {

RbfMachine::RbfMachine(const State& learned, const RbfShape& shape)
    : firsts_{0}, offsets_(learned.at("offsets").as<double>()) {
  const auto& counts = learned.at("support_counts").as<double>();
  const auto& coefficients = learned.at("coefficients").as<double>();
  for (const double label : learned.at("labels").as<double>()) labels_.push_back(stored_index(label, shape.classes));
  for (const double count : counts)
    firsts_.push_back(firsts_.back() + stored_index(count, std::ssize(coefficients) + 1));
  expect(counts.size() == labels_.size() && counts.size() >= 2 &&
         offsets_.size() == counts.size() * (counts.size() - 1) / 2);
  coefficients_ = view_of(coefficients, counts.size() - 1, firsts_.back());
  const auto& stored = learned.at("support_entries").as<double>();
  const auto entries = view_of(stored, stored.size() / 3, 3);
  SparseRows vectors;
  for (Index i = 0; vectors.size() < firsts_.back(); vectors.end_row()) {
    for (; i < entries.shape[0] && entries[i][0] == static_cast<double>(vectors.size()); ++i)
      vectors.entries.push_back({stored_index(entries[i][1], shape.width), entries[i][2]});
  }
  kernel_ = RbfKernel(vectors, shape.width, shape.gamma);
}

void RbfMachine::score(const SparseRows& rows, Out<2> out) const {
  std::vector<double> kernel(kernel_.size());
  for (Index row = 0; row < rows.size(); ++row) {
    kernel_.against(rows[row], kernel.data());
    decide(kernel, out[row]);
  }
}

void RbfMachine::decide(const std::vector<double>& kernel, Out<1> out) const {
  const auto pull = [&](std::size_t of, Index against) {
    return std::transform_reduce(kernel.data() + firsts_[of], kernel.data() + firsts_[of + 1],
                                 coefficients_[against].data + firsts_[of], 0.0);
  };
  std::fill_n(out.data, out.size(), score_of(-1e3));
  for (const int label : labels_) out[label] = kInfinity<float>;
  for (std::size_t a = 0, pair = 0; a < labels_.size(); ++a) {
    for (std::size_t b = a + 1; b < labels_.size(); ++b) {
      const double decision = pull(a, b - 1) + pull(b, a) - offsets_[pair++];
      out[labels_[a]] = std::min(out[labels_[a]], score_of(decision));
      out[labels_[b]] = std::min(out[labels_[b]], score_of(-decision));
    }
  }
}

}  // namespace faultsweep
