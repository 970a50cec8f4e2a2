#pragma once

#include <dlfcn.h>

#include <string>

#include "kernels/device.h"

namespace faultsweep {

/// One of NVIDIA's libraries, loaded when it is first needed. Linking cuBLAS would cost every start 160 ms and 218 MB.
/// Throws NoGpu if the library or a function is missing.
class Library {
 public:
  Library(const char* name, int major)
      : handle_(found(
            dlopen(("lib" + std::string(name) + ".so." + std::to_string(major)).c_str(), RTLD_NOW | RTLD_LOCAL))) {}

  void* function(const char* name) const { return found(dlsym(handle_, name)); }

 private:
  static void* found(void* address) {
    if (address == nullptr) throw NoGpu(std::string("an NVIDIA library cannot be loaded: ") + dlerror());
    return address;
  }

  void* handle_;
};

/// The cast under decltype has the compiler check our signature against the header's.
#define FS_BIND(library, pointer, name) \
  pointer = reinterpret_cast<decltype(static_cast<decltype(pointer)>(name))>(library.function(#name))

}  // namespace faultsweep
