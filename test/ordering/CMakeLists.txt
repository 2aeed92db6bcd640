add_executable(trigon-ordering-tests
  assembly_tree_test.cpp
  ordering_test.cpp)
trigon_use_internals(trigon-ordering-tests)
target_link_libraries(trigon-ordering-tests PRIVATE trigon_gallery GTest::gtest_main)
gtest_discover_tests(trigon-ordering-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS core TIMEOUT 300)
