#include "harness/files.h"

#include <unistd.h>
#include <xxhash.h>

#include <cstring>
#include <fstream>
#include <functional>
#include <random>

#include "models/input_error.h"

namespace faultsweep {
namespace {

void for_blocks(const std::filesystem::path& path, const std::function<bool(std::string_view)>& take) {
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> block;
  while (file) {
    if (!take({block.data(), static_cast<std::size_t>(file.read(block.data(), block.size()).gcount())}) && file) return;
  }
  if (!file.eof()) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes, std::string_view start) {
  const auto check = [&](std::size_t bytes) {
    if (bytes > most_bytes) throw InputError("{} is over the limit of {} MiB", path.string(), most_bytes >> 20);
  };
  std::string contents;
  const std::size_t size = std::filesystem::is_regular_file(path) ? std::filesystem::file_size(path) : 0;
  check(size);
  for_blocks(path, [&](std::string_view block) {
    check(contents.append(block).size());
    if (contents.starts_with(start)) contents.reserve(size);
    return contents.starts_with(start);
  });
  return contents;
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  // Shards on other hosts may have the same process id.
  static const unsigned host = std::random_device()();
  const auto partial = path.parent_path() / fmt::format(".{:x}.{}.partial", host, gettid());
  std::ofstream file(partial, std::ios::binary);
  file << contents;
  file.close();
  if (!file) {
    const std::string reason = std::strerror(errno);
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), reason));
  }
  std::filesystem::rename(partial, path);
}

void remove_partial_files(const std::filesystem::path& folder) {
  // A recent one may be a living process's.
  const auto stale = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') && name.ends_with(".partial") && entry.last_write_time(ignored) < stale)
      std::filesystem::remove(entry, ignored);
  }
}

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string hash_of_file(const std::filesystem::path& path) {
  std::string hashes;
  for_blocks(path, [&](std::string_view block) { return !(hashes += hash_of(block)).empty(); });
  return hash_of(hashes);
}

}  // namespace faultsweep
