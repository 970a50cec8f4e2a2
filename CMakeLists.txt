cmake_minimum_required(VERSION 3.22)
project(faultsweep VERSION 0.2.0 LANGUAGES CXX)

option(FAULTSWEEP_CUDA "Build the CUDA path if the toolkit is found" ON)
option(FAULTSWEEP_TESTS "Build the tests" OFF)
option(FAULTSWEEP_FUZZ "Build the fuzzer, with Clang and FAULTSWEEP_SANITIZE" OFF)
option(FAULTSWEEP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/flags.cmake)
include(cmake/libraries.cmake)
include(cmake/cuda.cmake)

# A layer is the C++ sources under a folder. They are object libraries because an op's CUDA body is a weak
# symbol, which would not pull its member out of an archive.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/kernels/cuda/[^/]*$|/harness/main.cpp$")
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(kernels OpenMP::OpenMP_CXX fmt::fmt ${DNNL_LIBRARY})
add_layer(models kernels Eigen3::Eigen ICU::uc)
add_layer(baselines models ${SVM_LIBRARY} ${LINEAR_LIBRARY})
add_layer(harness baselines nlohmann_json::nlohmann_json benchmark::benchmark Threads::Threads ${CSV_LIBRARY}
          ${XXHASH_LIBRARY})

add_layer(api harness)

# Most of the harness's build time would go on JSON's templates, and most of it is not hot.
target_precompile_headers(harness PRIVATE <algorithm> <filesystem> <functional> <map> <set> <fmt/format.h>
                          <nlohmann/json.hpp>)
if(NOT FAULTSWEEP_SANITIZE)
  target_compile_options(harness PRIVATE -O2)
endif()

add_custom_target(build_info BYPRODUCTS build_info.cpp
                  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
                          -DOUTPUT=${PROJECT_BINARY_DIR}/build_info.cpp -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake)
target_sources(harness PRIVATE ${PROJECT_BINARY_DIR}/build_info.cpp)

include(cmake/shipped_sweeps.cmake)

add_executable(faultsweep harness/main.cpp)
target_link_libraries(faultsweep PRIVATE harness baselines models kernels gpu CLI11::CLI11)

include(cmake/install.cmake)

if(FAULTSWEEP_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(FAULTSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
