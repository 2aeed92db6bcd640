find_package(LAPACK REQUIRED)

add_executable(trigon-core-tests
  cholesky_test.cpp
  contract_test.cpp
  input_test.cpp
  pivot_test.cpp
  placement_test.cpp
  property_test.cpp
  resource_test.cpp)
trigon_use_internals(trigon-core-tests)
target_link_libraries(trigon-core-tests PRIVATE Trigon::core trigon_gallery LAPACK::LAPACK GTest::gtest_main)
gtest_discover_tests(trigon-core-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS core TIMEOUT 300)

add_executable(trigon-iterative-tests
  algebra_test.cpp
  conjugate_gradient_test.cpp
  ic0_test.cpp
  reported_faults_test.cpp
  triangular_solver_test.cpp)
trigon_use_internals(trigon-iterative-tests)
target_link_libraries(trigon-iterative-tests PRIVATE Trigon::core LAPACK::LAPACK GTest::gtest_main)
gtest_discover_tests(trigon-iterative-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS core TIMEOUT 300)
# The tests' own loops are short, and optimizing eight copies of each would double the build.
target_compile_options(trigon-iterative-tests PRIVATE -O0)
