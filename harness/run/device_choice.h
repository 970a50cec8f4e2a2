#pragma once

#include <optional>

#include "kernels/device.h"

namespace faultsweep {

/// What --device and --threads ask for.
struct DeviceRequest {
  std::string device = "auto";
  int threads = available_threads();
};

/// The device that a request comes to on this machine.
struct DeviceChoice {
  std::optional<int> gpu;
  int threads = 1;
  Hardware hardware;
  std::string reason;  ///< Empty if the user chose.

  std::string kind() const { return gpu ? "cuda" : "cpu"; }
  /// As --device would name it.
  std::string name() const;
  std::string description() const;
  std::unique_ptr<Device> open() const { return gpu ? open_gpu(*gpu) : open_cpu(threads); }
};

/// The GPU that `device` names, if it may be one. Throws InputError unless it is auto, cpu, cuda or cuda:N.
std::optional<int> gpu_ordinal(const std::string& device);

/// This may start CUDA, so a process that will fork must not call it. Throws InputError for a GPU that is not there.
DeviceChoice choose_device(const DeviceRequest& request);

}  // namespace faultsweep
