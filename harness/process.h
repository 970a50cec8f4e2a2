#pragma once

#include <optional>
#include <string>
#include <vector>

namespace faultsweep {

struct Finished {
  int status;  ///< 128 and the signal, if one ended it.
  std::string output;
  std::string errors;
};

/// Runs a program on the PATH, without a shell, and waits. There is no result if there is no such program.
std::optional<Finished> run_program(std::vector<std::string> arguments, std::string_view input = {});

/// Text as one word of a shell command.
std::string shell_word(std::string_view text);

}  // namespace faultsweep
