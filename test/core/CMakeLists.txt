trigon_add_core_tests(core
  analysis_test.cpp
  cholesky_test.cpp
  contract_test.cpp
  input_test.cpp
  pivot_test.cpp
  placement_test.cpp
  property_test.cpp
  resource_test.cpp)

trigon_add_core_tests(safeguard accuracy_test.cpp singular_test.cpp)

trigon_add_core_tests(square square_test.cpp)

trigon_add_core_tests(iterative
  algebra_test.cpp
  cg_verdict_test.cpp
  coarse_level_test.cpp
  conjugate_gradient_test.cpp
  ic0_test.cpp
  reported_faults_test.cpp
  triangular_solver_test.cpp)

# The tests' own loops are short, and optimizing eight copies of each would double the build.
target_compile_options(trigon-safeguard-tests PRIVATE -O0)
target_compile_options(trigon-iterative-tests PRIVATE -O0)
target_compile_options(trigon-square-tests PRIVATE -O0)
set_source_files_properties(contract_test.cpp input_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
