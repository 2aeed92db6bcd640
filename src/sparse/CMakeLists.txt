target_sources(trigon_core PRIVATE
  boundary_rows.cu
  hermitian_matrix.cu
  input_pattern.cu
  pivots.cu)
