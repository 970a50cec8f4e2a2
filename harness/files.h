#pragma once

#include <filesystem>
#include <string>

#include "models/input_error.h"

namespace faultsweep {

/// Throws InputError if it cannot be read or is longer than `most_bytes`.
/// It stops early if the file does not begin with `start`.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes, std::string_view start = {});

/// Replaces a file whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// 32 hexadecimal digits.
std::string hash_of(std::string_view bytes);
std::string hash_of_file(const std::filesystem::path& path);

/// Removes what `write_file` left in a folder when its process was killed.
void remove_partial_files(const std::filesystem::path& folder);

/// Does `work`, and puts the file's name before any InputError from it.
template <class Work>
auto about(const std::filesystem::path& file, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.string(), error.what());
  }
}

}  // namespace faultsweep
