# Builds the files in sweeps/ into the program, so that they run by name wherever it is.
file(GLOB shipped_sweeps CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sweeps/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shipped_sweeps})
set(entries)
foreach(sweep ${shipped_sweeps})
  get_filename_component(name ${sweep} NAME_WE)
  file(READ ${sweep} text)
  string(APPEND entries "{\"${name}\", R\"sweep(${text})sweep\"},\n")
endforeach()
file(CONFIGURE OUTPUT shipped_sweeps.cpp @ONLY CONTENT [[
#include "harness/sweep/sweep.h"
const std::map<std::string, std::string>& faultsweep::shipped_sweeps() {
  static const std::map<std::string, std::string> sweeps = {@entries@};
  return sweeps;
}
]])
target_sources(harness PRIVATE ${PROJECT_BINARY_DIR}/shipped_sweeps.cpp)
