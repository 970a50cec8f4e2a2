#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "harness/json.h"
#include "models/input_error.h"

namespace faultsweep {

/// A test with a scratch folder, in which it can run the program.
class InWorkspace : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out;
    std::string error;
  };

  InWorkspace();
  ~InWorkspace() override;

  std::filesystem::path write(const std::string& name, std::string_view contents) const;
  std::string read(const std::string& name) const;
  Json json(const std::string& name) const;
  /// The records in a results folder, by file name.
  std::map<std::string, Json> records(const std::string& results) const;

  /// Only their metrics.
  std::map<std::string, Json> metrics_in(const std::string& results) const;
  /// A shell command in the folder, in which `faultsweep` is the program under test.
  Result shell(const std::string& command) const;

  std::filesystem::path folder;
};

/// The message of the InputError that `work` throws.
template <class Work>
std::string refusal_of(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace faultsweep
