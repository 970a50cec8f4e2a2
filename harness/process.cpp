#include "harness/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace faultsweep {
namespace {

/// Unlike a pipe, it cannot fill up while nobody reads it.
struct MemoryFile {
  explicit MemoryFile(std::string_view contents = {}) {
    if (descriptor < 0 || pwrite(descriptor, contents.data(), contents.size(), 0) != std::ssize(contents))
      throw std::system_error(errno, std::generic_category(), "cannot start a program");
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string contents() const {
    std::string all(lseek(descriptor, 0, SEEK_END), '\0');
    all.resize(std::max<ssize_t>(0, pread(descriptor, all.data(), all.size(), 0)));
    return all;
  }

  int descriptor = memfd_create("faultsweep", MFD_CLOEXEC);
};

}  // namespace

std::optional<Finished> run_program(std::vector<std::string> arguments, std::string_view input) {
  const std::array<MemoryFile, 3> streams = {MemoryFile(input), MemoryFile(), MemoryFile()};
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[stream].descriptor, stream);
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return std::nullopt;
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + arguments[0]);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return Finished{WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), streams[1].contents(),
                  streams[2].contents()};
}

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

}  // namespace faultsweep
