#include "kernels/cases/cases.h"

#include <fmt/core.h>

#include <numeric>

namespace faultsweep {

const std::vector<OpCase>& op_cases() {
  static const std::vector<OpCase> table = [] {
    std::vector<OpCase> cases;
    add_dense_cases(cases);
    add_text_cases(cases);
    add_capsule_cases(cases);
    add_baseline_cases(cases);
    add_sensor_cases(cases);
    return cases;
  }();
  return table;
}

Index Statements::tokens() const { return std::accumulate(lengths.begin(), lengths.end(), Index{0}); }
Index Statements::pairs() const {
  return std::inner_product(lengths.begin(), lengths.end(), lengths.begin(), Index{0});
}

Statements even_statements(int count, int length) {
  return {fmt::format("batch:{}/tokens:{}", count, length), std::vector<int>(count, length)};
}

Statements awkward_statements() { return {"ragged", {1, 7, 2, 0, 35, 3, 17}}; }

}  // namespace faultsweep
