// libFuzzer's entry points. FAULTSWEEP_READER names the reader, and the working folder gets its corpus and scratch
// files.
#include "harness/files.h"
#include "tests/fuzz/readers.h"

namespace {

const faultsweep::FuzzedReader* reader = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("FAULTSWEEP_READER");
  reader = &faultsweep::fuzzed_readers().at(name != nullptr ? name : "");
  std::filesystem::create_directory("corpus");
  for (const std::string& sample : reader->samples())
    faultsweep::write_file("corpus/" + faultsweep::hash_of(sample), sample);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) try {
  reader->read({bytes, size}, ".");
  return 0;
} catch (const faultsweep::InputError&) {
  return 0;
}
// NOLINTEND(readability-identifier-naming)
