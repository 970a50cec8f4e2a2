#include "harness/run/device_choice.h"

#include <charconv>

#include "models/input_error.h"

namespace faultsweep {

std::string DeviceChoice::name() const { return gpu ? fmt::format("cuda:{}", *gpu) : "cpu"; }

std::string DeviceChoice::description() const {
  return fmt::format("{}, {}, {} thread{}{}", name(), hardware.name, threads, threads == 1 ? "" : "s",
                     reason.empty() ? "" : " (auto: " + reason + ")");
}

std::optional<int> gpu_ordinal(const std::string& device) {
  if (device == "cpu") return std::nullopt;
  if (device == "auto" || device == "cuda") return 0;
  int ordinal = -1;
  const char* end = device.data() + device.size();
  if (!device.starts_with("cuda:") || std::from_chars(device.data() + 5, end, ordinal).ptr != end || ordinal < 0) {
    throw InputError("--device: found {}, but it must be auto, cpu, cuda or cuda:N", quote(device));
  }
  return ordinal;
}

DeviceChoice choose_device(const DeviceRequest& request) {
  const bool automatic = request.device == "auto";
  std::string reason;
  if (const auto ordinal = gpu_ordinal(request.device)) {
    try {
      return {ordinal, request.threads, describe_gpu(*ordinal), automatic ? "a GPU is usable" : ""};
    } catch (const NoGpu& absent) {
      if (!automatic) throw InputError("--device {}: {}", request.device, absent.what());
      reason = absent.what();
    }
  }
  return {std::nullopt, request.threads, describe_cpu(), reason};
}

}  // namespace faultsweep
