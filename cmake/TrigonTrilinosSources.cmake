# How this project compiles against the Trilinos that was found.

# Finds a header only where the target says, or else where Trilinos does. Another installation may be on the default path.
function(trigon_find_header variable name target)
  if(TARGET ${target})
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  endif()
  find_file(found ${name} HINTS ${folders} ${Ifpack2_INCLUDE_DIRS} ${Trilinos_INCLUDE_DIRS}
    NO_DEFAULT_PATH NO_CACHE REQUIRED)
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

trigon_find_header(TRIGON_KOKKOS_CONFIG KokkosCore_config.h Kokkos::kokkoscore)
trigon_find_header(TRIGON_TPETRA_CONFIG TpetraCore_config.h TpetraCore::tpetra)
cmake_path(GET TRIGON_TPETRA_CONFIG PARENT_PATH TRIGON_TRILINOS_HEADERS)
set(TRIGON_TRILINOS_STANDARD 17)
if(Trilinos_VERSION VERSION_GREATER_EQUAL 17)
  set(TRIGON_TRILINOS_STANDARD 20)
endif()

# A static Trilinos need not be position independent, and a copy of it in a shared adapter would have its own registries.
set(TRIGON_ADAPTER_LINKAGE "")
if(NOT Trilinos_BUILD_SHARED_LIBS)
  set(TRIGON_ADAPTER_LINKAGE STATIC)
endif()

file(STRINGS ${TRIGON_KOKKOS_CONFIG} TRIGON_CUDA_NODE REGEX "^#define KOKKOS_ENABLE_CUDA *$")
file(STRINGS ${TRIGON_KOKKOS_CONFIG} TRIGON_OPENMP_NODE REGEX "^#define KOKKOS_ENABLE_OPENMP *$")
set(architecture "^#define KOKKOS_ARCH_(VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)([0-9]+) *$")
file(STRINGS ${TRIGON_KOKKOS_CONFIG} TRIGON_KOKKOS_ARCHITECTURE REGEX "${architecture}")
list(TRANSFORM TRIGON_KOKKOS_ARCHITECTURE REPLACE "${architecture}" "\\2")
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
    set(options --extended-lambda --expt-relaxed-constexpr -w)
    if(TRIGON_OPENMP_NODE)
      list(APPEND options -Xcompiler=${OpenMP_CXX_FLAGS})
    endif()
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA COMPILE_OPTIONS "${options}")
    target_compile_features(${target} PRIVATE cuda_std_${TRIGON_TRILINOS_STANDARD})
    set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  endif()
endfunction()

# For tests and examples, where optimizing would triple the time to compile.
function(trigon_compile_quickly target)
  target_compile_options(${target} PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O0,-O0>)
endfunction()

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
