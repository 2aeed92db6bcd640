target_sources(trigon_core PRIVATE
  hermitian_matrix.cu
  input_pattern.cu
  pivots.cu)
