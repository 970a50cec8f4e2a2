// What this machine's processor is, and how much of the machine this process may use.
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <fstream>

#include "kernels/cpu/simd.h"
#include "kernels/device.h"

namespace faultsweep {
namespace {

/// The value of the first `key: value` line in a file under /proc, or `otherwise`.
std::string proc_field(const char* path, std::string_view key, const char* otherwise) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const auto value = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return otherwise;
}

}  // namespace

InstructionSet best_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
    return InstructionSet::kAvx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::kAvx2;
#endif
  return InstructionSet::kBaseline;
}

Hardware describe_cpu() {
  constexpr std::array kSetNames = {"", " (AVX2)", " (AVX-512)"};
  return {proc_field("/proc/cpuinfo", "model name", "CPU") + kSetNames[static_cast<int>(best_instruction_set())],
          std::stoull(proc_field("/proc/meminfo", "MemAvailable", "0")) * 1024};
}

int available_threads() { return omp_get_num_procs(); }

void restart_if_threads_are_pinned(char** arguments) {
  if (omp_get_proc_bind() == omp_proc_bind_false) return;
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(id, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
  setenv("OMP_PROC_BIND", "false", 1);
  execv("/proc/self/exe", arguments);
}

}  // namespace faultsweep
