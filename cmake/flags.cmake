if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# A flag, because CMake 3.25 would ask nvcc for CMAKE_CXX_STANDARD too, and does not know CUDA standard 20.
add_compile_options(-std=c++20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The program and the shared library are linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(${PROJECT_SOURCE_DIR})

# -Wno-psabi: wide vectors pass only between functions that are inlined into one another (kernels/cpu/simd.h).
# The floating-point flags let loops with a square root or a comparison vectorise. None of them reorders a sum.
set(host_flags -Wall -Wextra -Wshadow -Werror -Wno-psabi -fno-math-errno -fno-trapping-math -ffp-contract=fast
               -fno-semantic-interposition -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  list(APPEND host_flags -Wno-restrict)  # GCC bug 105329: a false alarm on "literal" + std::string.
endif()
if(FAULTSWEEP_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  list(APPEND host_flags -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(FAULTSWEEP_FUZZ)
  list(APPEND host_flags -fsanitize=fuzzer-no-link -w)  # GCC and clang-tidy give the warnings.
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()
