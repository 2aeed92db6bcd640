# The core's solvers across MPI ranks. Nothing here knows Trilinos.
target_sources(trigon_trilinos PRIVATE
  communicator.cpp
  conjugate_gradient.cpp
  distribution.cpp
  factorization.cpp
  gathering.cpp
  layout.cpp
  split_matrix.cpp)
