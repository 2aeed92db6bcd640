target_sources(trigon_core PRIVATE
  cholesky.cpp
  distribute_entries.cu
  gpu_factor.cu
  gpu_solve.cu
  host_factor.cpp
  host_solve.cpp
  plan.cpp
  schedule.cpp
  timeline.cpp
  workspace.cpp)
