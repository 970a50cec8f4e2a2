cmake_minimum_required(VERSION 3.22)
project(predict_example LANGUAGES CXX)

find_package(faultsweep REQUIRED)
add_executable(predict_example main.cpp)
target_link_libraries(predict_example PRIVATE faultsweep::faultsweep)
