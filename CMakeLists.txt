cmake_minimum_required(VERSION 3.25)
project(Trigon VERSION 0.1.0 DESCRIPTION "GPU sparse Cholesky and IC0 for Trilinos" LANGUAGES CXX)

option(TRIGON_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TRIGON_BUILD_PROGRAMS "Build the driver, the benchmark and the examples" ${PROJECT_IS_TOP_LEVEL})
option(TRIGON_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(BUILD_SHARED_LIBS "Build shared libraries" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(TrigonCompilers)

add_subdirectory(src)
if(TRIGON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
