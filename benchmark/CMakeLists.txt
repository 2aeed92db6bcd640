find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(trigon-bench
  direct.cpp
  features.cpp
  iterative.cpp
  jacobi_steps.cu
  main.cpp)
trigon_use_internals(trigon-bench)
# Nothing in it is timed.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(trigon-bench PRIVATE Trigon::core trigon_gallery CLI11::CLI11 nlohmann_json::nlohmann_json
  CUDA::cublas CUDA::cusparse)

# The peers are optional. For cuDSS, add the folder that holds its include/ and lib/ to CMAKE_PREFIX_PATH.
find_path(CUDSS_INCLUDE_DIR cudss.h)
find_library(CUDSS_LIBRARY NAMES cudss libcudss.so.1)
find_library(CUDSS_THREADING_LAYER NAMES cudss_mtlayer_gomp libcudss_mtlayer_gomp.so.1)
if(CUDSS_INCLUDE_DIR AND CUDSS_LIBRARY AND CUDSS_THREADING_LAYER)
  target_sources(trigon-bench PRIVATE cudss_solver.cpp)
  target_include_directories(trigon-bench SYSTEM PRIVATE ${CUDSS_INCLUDE_DIR})
  target_link_libraries(trigon-bench PRIVATE ${CUDSS_LIBRARY} CUDA::cublas)
  target_compile_definitions(trigon-bench PRIVATE
    TRIGON_HAVE_CUDSS TRIGON_CUDSS_THREADING_LAYER="${CUDSS_THREADING_LAYER}")
endif()

find_path(CHOLMOD_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse)
find_library(CHOLMOD_LIBRARY cholmod)
if(CHOLMOD_INCLUDE_DIR AND CHOLMOD_LIBRARY)
  target_sources(trigon-bench PRIVATE cholmod_solver.cpp)
  target_include_directories(trigon-bench SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR})
  target_link_libraries(trigon-bench PRIVATE ${CHOLMOD_LIBRARY})
  target_compile_definitions(trigon-bench PRIVATE TRIGON_HAVE_CHOLMOD)
endif()

find_path(MUMPS_INCLUDE_DIR dmumps_c.h)
find_library(MUMPS_LIBRARY dmumps_seq)
if(MUMPS_INCLUDE_DIR AND MUMPS_LIBRARY)
  target_sources(trigon-bench PRIVATE mumps_solver.cpp)
  target_include_directories(trigon-bench SYSTEM PRIVATE ${MUMPS_INCLUDE_DIR})
  target_link_libraries(trigon-bench PRIVATE ${MUMPS_LIBRARY})
  target_compile_definitions(trigon-bench PRIVATE TRIGON_HAVE_MUMPS)
endif()

# hypre 3, built with CUDA and without MPI.
find_package(HYPRE 3 CONFIG QUIET)
if(HYPRE_FOUND AND HYPRE_ENABLE_CUDA AND NOT HYPRE_ENABLE_MPI)
  target_sources(trigon-bench PRIVATE boomeramg.cpp)
  target_link_libraries(trigon-bench PRIVATE HYPRE::HYPRE)
  target_compile_definitions(trigon-bench PRIVATE TRIGON_HAVE_HYPRE)
endif()

add_executable(trigon-ordering-bench ordering_bench.cpp)
trigon_use_internals(trigon-ordering-bench)
target_link_libraries(trigon-ordering-bench PRIVATE Trigon::core trigon_gallery CLI11::CLI11)
