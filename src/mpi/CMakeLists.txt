# The core's solvers across MPI ranks, for the adapters. Nothing here knows Trilinos.
add_library(trigon_mpi
  communicator.cpp
  conjugate_gradient.cpp
  distribution.cpp
  factorization.cpp
  gathering.cpp
  layout.cpp
  near_null_space.cpp
  ranks.cpp
  split_checks.cpp
  split_matrix.cpp)
add_library(Trigon::mpi ALIAS trigon_mpi)
trigon_set_warnings(trigon_mpi)
target_include_directories(trigon_mpi PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_link_libraries(trigon_mpi PUBLIC Trigon::core MPI::MPI_CXX)
set_target_properties(trigon_mpi PROPERTIES EXPORT_NAME mpi VERSION ${PROJECT_VERSION})
