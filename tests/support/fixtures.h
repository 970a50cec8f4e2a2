#pragma once

#include <cstdlib>
#include <filesystem>

namespace faultsweep {

/// A file in tests/fixtures, or in the folder that FAULTSWEEP_FIXTURES names, as the bundle does.
inline std::filesystem::path fixture_path(const std::string& name) {
  const char* folder = std::getenv("FAULTSWEEP_FIXTURES");
  return std::filesystem::path(folder != nullptr ? folder : SOURCE "/tests/fixtures") / name;
}

}  // namespace faultsweep
