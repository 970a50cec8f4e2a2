find_package(GTest REQUIRED)
find_package(Boost REQUIRED COMPONENTS context)
find_package(rapidcheck REQUIRED)
find_path(THRUST_INCLUDE thrust/sort.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
include(GoogleTest)

# The real CUDA sources, compiled for the host.
set(emulated_sources)
foreach(source ${cuda_sources})
  get_filename_component(name ${source} NAME)
  file(CONFIGURE OUTPUT emulated/${name}.cpp CONTENT "#include \"${source}\"\n")
  list(APPEND emulated_sources ${CMAKE_CURRENT_BINARY_DIR}/emulated/${name}.cpp)
endforeach()
add_library(emulator OBJECT ${emulated_sources} emulator/cublas.cpp emulator/cudnn.cpp emulator/runtime.cpp
            emulator/threads.cpp)
target_include_directories(emulator PUBLIC emulator/include)
target_include_directories(emulator SYSTEM PRIVATE ${THRUST_INCLUDE})
target_compile_definitions(emulator PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
target_compile_options(emulator PRIVATE -fopenmp-simd)
target_link_libraries(emulator PUBLIC Boost::context)
# Thrust picks its system by binding a reference to a null pointer, which it never reads.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/emulated/sort.cu.cpp PROPERTIES COMPILE_OPTIONS
                            -fno-sanitize=null)

# The float64 references do the arithmetic of the tests, and are the only part worth optimising.
file(GLOB reference_sources CONFIGURE_DEPENDS kernels/reference/*.cpp)
add_library(references OBJECT ${reference_sources})
target_link_libraries(references PUBLIC kernels Eigen3::Eigen)

function(add_suite name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC harness GTest::gtest_main GTest::gmock rapidcheck)
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE SOURCE="${PROJECT_SOURCE_DIR}" PROGRAM="$<TARGET_FILE:faultsweep>")
  target_precompile_headers(${name} PRIVATE <filesystem> <fmt/format.h> <gmock/gmock.h> <nlohmann/json.hpp> <rapidcheck.h>)
endfunction()
add_suite(device_suite kernels/*.cpp models/*.cpp)
add_suite(host_suite harness/*.cpp emulator/*_test.cpp fuzz/readers.cpp support/host_devices.cpp
          support/workspace.cpp)

target_include_directories(host_suite PRIVATE emulator/include)

set(product harness baselines models kernels)
add_executable(faultsweep_tests $<TARGET_OBJECTS:host_suite>)
target_link_libraries(faultsweep_tests PRIVATE device_suite references emulator api ${product})
add_dependencies(faultsweep_tests faultsweep library)
gtest_discover_tests(faultsweep_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# The same tests of ops and models on a real GPU. Each skips if there is none.
if(with_cuda)
  add_executable(faultsweep_gpu_tests support/gpu_devices.cpp)
  target_link_libraries(faultsweep_gpu_tests PRIVATE device_suite references gpu ${product})
  gtest_discover_tests(faultsweep_gpu_tests TEST_FILTER "On/*" NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60)
endif()

# Sources that no other target of this build compiles, so that the compiler and clang-tidy still read them.
add_library(loose_sources OBJECT fuzz/main.cpp ../examples/predict/main.cpp ../kernels/cuda/cudnn_absent.cpp)
target_include_directories(loose_sources PRIVATE ../include)
target_link_libraries(loose_sources PRIVATE fmt::fmt)
