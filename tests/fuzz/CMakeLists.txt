add_executable(faultsweep_fuzzer main.cpp readers.cpp)
target_link_libraries(faultsweep_fuzzer PRIVATE harness baselines models kernels gpu)
target_link_options(faultsweep_fuzzer PRIVATE -fsanitize=fuzzer)
