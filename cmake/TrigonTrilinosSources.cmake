# How this project compiles against the Trilinos that was found.
find_file(TRIGON_KOKKOS_CONFIG KokkosCore_config.h
  HINTS ${Ifpack2_INCLUDE_DIRS} ${Trilinos_INCLUDE_DIRS} PATH_SUFFIXES kokkos trilinos REQUIRED)
file(STRINGS ${TRIGON_KOKKOS_CONFIG} TRIGON_CUDA_NODE REGEX "^#define KOKKOS_ENABLE_CUDA *$")
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__CUDACC__ "" TRIGON_CXX_IS_FOR_CUDA)
if(TRIGON_CUDA_NODE AND NOT TRIGON_CXX_IS_FOR_CUDA)
  include(TrigonCuda)
endif()

# Adds sources that include Kokkos. If Kokkos uses CUDA and the C++ compiler is not nvcc_wrapper, they go to nvcc.
function(trigon_add_tpetra_sources target)
  trigon_set_warnings(${target})
  target_sources(${target} PRIVATE ${ARGN})
  if(TRIGON_CUDA_NODE AND NOT TRIGON_CXX_IS_FOR_CUDA)
    set_source_files_properties(${ARGN} PROPERTIES
      LANGUAGE CUDA COMPILE_OPTIONS "--extended-lambda;--expt-relaxed-constexpr;-w")
    set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  endif()
endfunction()

# For tests and examples, where optimizing would triple the time to compile.
function(trigon_compile_quickly target)
  target_compile_options(${target} PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O0,-O0>)
endfunction()

find_file(TRIGON_TPETRA_CONFIG TpetraCore_config.h
  HINTS ${Ifpack2_INCLUDE_DIRS} ${Trilinos_INCLUDE_DIRS} PATH_SUFFIXES trilinos REQUIRED)
file(STRINGS ${TRIGON_TPETRA_CONFIG} TRIGON_TPETRA_IS_INSTANTIATED REGEX "^#define HAVE_TPETRA_EXPLICIT_INSTANTIATION")
file(STRINGS ${TRIGON_TPETRA_CONFIG} TRIGON_TPETRA_TYPES REGEX "^#define HAVE_TPETRA_INST_")
list(TRANSFORM TRIGON_TPETRA_TYPES REPLACE "#define HAVE_TPETRA_INST_" "")
list(FILTER TRIGON_TPETRA_TYPES EXCLUDE REGEX "^INT_")

# Only tests and examples use these.
foreach(package Anasazi MueLu)
  trigon_find_trilinos_package(${package})
  if(${package}_LIBRARIES AND TRIGON_TPETRA_IS_INSTANTIATED)
    trigon_import_packages(Trigon::stock_${package} ${package})
  endif()
endforeach()
