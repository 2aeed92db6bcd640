# The CUDA compiler and toolkit, and OpenMP.
include_guard(DIRECTORY)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "CUDA architectures to build for")
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12.5 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
