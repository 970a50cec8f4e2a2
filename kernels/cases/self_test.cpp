#include "kernels/cases/self_test.h"

#include <fmt/core.h>

#include "kernels/cpu/cpu.h"

namespace faultsweep {

Disagreement against_cpu(Device& device, const OpCase& op_case) {
  Disagreement worst;
  const auto outputs_on = [&](Device& target) {
    Stage stage(target);
    const Work work = op_case.set_up(stage);
    worst.allowed = work.float64 ? 1e-7 : 2e-4;
    work.run();
    return stage.outputs();
  };
  const Precision precision = std::exchange(device.precision, Precision::kFp32);
  const Arrays found = outputs_on(device);
  device.precision = precision;
  Cpu plain(1, InstructionSet::kBaseline);
  for (const auto& [name, expected] : outputs_on(plain)) {
    const double difference = relative_difference(found.at(name), expected, 1e-2);
    if (difference >= worst.difference) worst = {name, difference, worst.allowed};
  }
  return worst;
}

void require_agreement(Device& device, const std::function<bool(const OpCase&)>& wanted) {
  for (const OpCase& op_case : op_cases()) {
    if (!wanted(op_case)) continue;
    const Disagreement found = against_cpu(device, op_case);
    if (found.acceptable()) continue;
    throw std::runtime_error(
        fmt::format("the GPU and the CPU disagree on {}, by {:.2g} in {}; `faultsweep check` says more", op_case.name(),
                    found.difference, found.output));
  }
}

}  // namespace faultsweep
