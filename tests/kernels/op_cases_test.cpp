// Every case in the table: against its plain float64 version, against finite differences, and across threads.
#include <numeric>

#include "kernels/cases/cases.h"
#include "tests/kernels/reference/reference.h"
#include "tests/support/devices.h"

namespace faultsweep {
namespace {

bool is_gradient(const std::string& name) { return name.starts_with("d_"); }

/// The reference's outputs, in the shapes of `found`.
Arrays expected_of(const OpCase& op_case, const Arrays& inputs, const Arrays& found) {
  static const reference::Table table = [] {
    reference::Table all = reference::dense_ops();
    all.merge(reference::text_ops());
    all.merge(reference::baseline_ops());
    all.merge(reference::sensor_ops());
    return all;
  }();
  Arrays outputs;
  for (const auto& [name, array] : found) {
    if (!is_gradient(name)) outputs[name] = {array.shape, std::vector<double>(array.values.size())};
  }
  table.at(op_case.op)({inputs, outputs});
  return outputs;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The derivative of Σ output · d_output as one input moves along `direction`, by central differences.
double slope_along(const OpCase& op_case, const Arrays& inputs, const Arrays& found, const std::string& input,
                   const std::vector<double>& direction) {
  constexpr double kStep = 1e-7;
  double slope = 0;
  for (const double sign : {1.0, -1.0}) {
    Arrays moved = inputs;
    for (std::size_t i = 0; i < direction.size(); ++i) moved.at(input).values[i] += sign * kStep * direction[i];
    for (const auto& [name, output] : expected_of(op_case, moved, found)) {
      if (inputs.contains("d_" + name)) slope += sign * dot(output.values, inputs.at("d_" + name).values) / (2 * kStep);
    }
  }
  return slope;
}

/// Checks a gradient along random directions, which cover every element, and at single elements.
void expect_gradient(const OpCase& op_case, const Arrays& inputs, const Arrays& found, const std::string& input) {
  const std::vector<double>& gradient = found.at("d_" + input).values;
  const Index size = std::ssize(gradient);
  const double norm = std::sqrt(dot(gradient, gradient));
  RandomStream stream({1, Purpose::kCases});
  for (int probe = 0; probe < 6; ++probe) {
    std::vector<double> direction(size);
    if (probe < 3) {
      for (double& value : direction) value = stream.uniform(-1, 1);
    } else {
      direction[stream.below(size)] = 1;
    }
    EXPECT_NEAR(dot(gradient, direction), slope_along(op_case, inputs, found, input, direction), 5e-5 * norm + 1e-6)
        << "the gradient of " << input << ", probe " << probe;
  }
}

template <class Body>
void for_check_cases(const Body& body) {
  for (const OpCase& op_case : op_cases()) {
    SCOPED_TRACE(op_case.name());
    if (op_case.use != Use::kBench) body(op_case);
  }
}

FS_ON_EVERY_DEVICE(OpCases);

TEST_P(OpCases, MatchFloat64AndFiniteDifferences) {
  for_check_cases([&](const OpCase& op_case) {
    Stage stage(device());
    const Work work = op_case.set_up(stage);
    work.run();
    const Arrays found = stage.outputs();
    const Arrays expected = expected_of(op_case, stage.inputs(), found);
    EXPECT_FALSE(expected.empty());
    for (const auto& [name, array] : found) {
      if (is_gradient(name)) {
        expect_gradient(op_case, stage.inputs(), found, name.substr(2));
      } else {
        EXPECT_LE(relative_difference(array, expected.at(name), 1e-2), work.float64 ? 1e-9 : 2e-5) << name;
      }
    }
  });
}

TEST(OpCasesOnCpu, GiveTheSameBitsOnAnyNumberOfThreads) {
  for_check_cases([](const OpCase& op_case) {
    const auto outputs_on = [&](int threads) {
      const auto cpu = open_cpu(threads);
      Stage stage(*cpu);
      op_case.set_up(stage).run();
      return stage.outputs();
    };
    const Arrays alone = outputs_on(1);
    for (const auto& [name, array] : outputs_on(3)) EXPECT_EQ(array.values, alone.at(name).values) << name;
  });
}

}  // namespace
}  // namespace faultsweep
