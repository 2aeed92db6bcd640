add_executable(trigon-io-tests gallery_test.cpp matrix_market_test.cpp)
trigon_set_warnings(trigon-io-tests)
target_link_libraries(trigon-io-tests PRIVATE trigon_gallery GTest::gtest_main)
gtest_discover_tests(trigon-io-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS io)
