#pragma once

#include <functional>

#include "kernels/cases/cases.h"

namespace faultsweep {

/// How far a device's results for one case lie from those of the plainest CPU code, on one thread.
struct Disagreement {
  std::string output;  ///< The one that is furthest out.
  double difference = 0;
  double allowed = 0;

  bool acceptable() const { return difference <= allowed; }
};

Disagreement against_cpu(Device& device, const OpCase& op_case);

/// Throws unless the device agrees with the CPU on every case that `wanted` picks.
void require_agreement(Device& device, const std::function<bool(const OpCase&)>& wanted);

}  // namespace faultsweep
