# Run at every build, with ROOT, VERSION and OUTPUT set. OUTPUT is touched only if it changes.
file(GLOB_RECURSE sources ${ROOT}/kernels/* ${ROOT}/models/* ${ROOT}/baselines/* ${ROOT}/harness/run/trial.cpp)
list(FILTER sources INCLUDE REGEX "\\.(h|cpp|cu|cuh)$")
list(FILTER sources EXCLUDE REGEX "/kernels/cases/[^/]*$")
foreach(source ${sources})
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 code_hash "${hashes}")
string(SUBSTRING ${code_hash} 0 16 code_hash)

execute_process(COMMAND git -C ${ROOT} describe --always --dirty --abbrev=12
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)

file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "harness/build_info.h"

const char* const faultsweep::kVersion = "${VERSION}";
const char* const faultsweep::kCommit = "${commit}";
const char* const faultsweep::kCodeHash = "${code_hash}";
]])
