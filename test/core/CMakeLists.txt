add_library(trigon_thread_crew STATIC thread_crew.cpp)
trigon_use_internals(trigon_thread_crew)
target_link_libraries(trigon_thread_crew PUBLIC Trigon::core GTest::gtest)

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

trigon_add_core_tests(square capacity_test.cpp square_test.cpp)

trigon_add_core_tests(query batch_test.cpp queries_test.cpp)

# Spread factors pass the same tests as gathered ones.
foreach(run square:3:z square:8:d safeguard:2:d)
  string(REPLACE ":" ";" run ${run})
  list(POP_FRONT run program ranks scalar)
  foreach(device host cuda)
    set(name spread.${program}.${device}_${scalar}.np${ranks})
    add_test(NAME ${name} COMMAND trigon-${program}-tests --gtest_filter=*/${device}_${scalar}.*:-Capacity*)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT TRIGON_TEST_RANKS=${ranks} LABELS core TIMEOUT 600 PROCESSORS 2
      SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
  endforeach()
endforeach()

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
target_compile_options(trigon-query-tests PRIVATE -O0)
target_compile_options(trigon-square-tests PRIVATE -O0)
set_source_files_properties(contract_test.cpp input_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
