add_executable(trigon-core-tests
  cholesky_test.cpp
  contract_test.cpp
  input_test.cpp)
trigon_use_internals(trigon-core-tests)
target_link_libraries(trigon-core-tests PRIVATE Trigon::core trigon_gallery GTest::gtest_main)
gtest_discover_tests(trigon-core-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS core TIMEOUT 300)
