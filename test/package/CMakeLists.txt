# Installs this build, moves the installation, and builds an application against it in both ways.
set(scratch ${CMAKE_CURRENT_BINARY_DIR}/scratch)
add_test(NAME package.install COMMAND sh -c [[rm -rf "$2" && "$0" --install "$1" --prefix "$2/first" &&
  mv "$2/first" "$2/moved" && { [ ! -e "$2/moved/bin" ] || "$2/moved/bin/trigon-solve" --gallery=lap2d-5; }]]
  ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${scratch})
set_tests_properties(package.install PROPERTIES FIXTURES_SETUP installed LABELS package
  ENVIRONMENT "${TRIGON_MPI_TEST_ENVIRONMENT}")

function(trigon_add_consumer name)
  add_test(NAME package.${name} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${scratch}/${name} --build-generator ${CMAKE_GENERATOR}
    --build-options -DEXAMPLES=${PROJECT_SOURCE_DIR}/examples -DCMAKE_PREFIX_PATH=${scratch}/moved
      -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}" ${ARGN}
    --test-command application ${PROJECT_SOURCE_DIR}/examples/direct_solve.xml)
  set_tests_properties(package.${name} PROPERTIES FIXTURES_REQUIRED installed LABELS package TIMEOUT 1800
    ENVIRONMENT "${TRIGON_MPI_TEST_ENVIRONMENT}")
endfunction()

trigon_add_consumer(find_package)
if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
  # This fetches the last commit. It compiles the adapters, and saves the minutes that the core would take.
  trigon_add_consumer(FetchContent -DTRIGON_GIT_URL=file://${PROJECT_SOURCE_DIR} -DTRIGON_GIT_TAG=HEAD
    -DTRIGON_USE_INSTALLED_CORE=ON -DTrilinos_DIR=${Trilinos_DIR})
endif()
