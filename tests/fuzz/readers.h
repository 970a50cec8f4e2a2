// Our readers of files, each as a function of bytes. Anything but a result or an InputError is a fault.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace faultsweep {

struct FuzzedReader {
  void (*read)(std::string_view bytes, const std::filesystem::path& scratch);
  /// Valid inputs to start from.
  std::vector<std::string> (*samples)();
};

/// "table", "sweep", "record" and "model".
const std::map<std::string, FuzzedReader>& fuzzed_readers();

}  // namespace faultsweep
