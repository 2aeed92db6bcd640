find_package(nlohmann_json REQUIRED)

add_executable(trigon-driver-tests driver_test.cpp)
trigon_set_warnings(trigon-driver-tests)
trigon_compile_quickly(trigon-driver-tests)
target_link_libraries(trigon-driver-tests PRIVATE trigon_io nlohmann_json::nlohmann_json GTest::gtest)
add_dependencies(trigon-driver-tests trigon-solve)

set(features ${TRIGON_TPETRA_TYPES})
if(TRIGON_TPETRA_IS_INSTANTIATED)
  list(APPEND features STOCK)
endif()
list(TRANSFORM features PREPEND TRILINOS_HAS_)
target_compile_definitions(trigon-driver-tests PRIVATE ${features})

add_test(NAME driver COMMAND trigon-driver-tests $<TARGET_FILE:trigon-solve> "${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}")
set_tests_properties(driver PROPERTIES ENVIRONMENT "${TRIGON_MPI_TEST_ENVIRONMENT}" LABELS driver TIMEOUT 900
  SKIP_RETURN_CODE 77)
