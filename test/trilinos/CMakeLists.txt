# Tests in Teuchos's harness. Each program runs once with the work on the host and once with it on the GPU.
add_library(trigon_harness STATIC)
trigon_add_tpetra_sources(trigon_harness main.cpp)
target_link_libraries(trigon_harness PUBLIC trigon_tpetra_objects)

function(trigon_add_harness name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;RANKS")
  add_executable(trigon-${name}-tests)
  trigon_add_tpetra_sources(trigon-${name}-tests ${arg_SOURCES})
  target_link_libraries(trigon-${name}-tests PRIVATE trigon_harness ${arg_LIBRARIES})
  # Optimizing would triple the time that these take to compile.
  target_compile_options(trigon-${name}-tests PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O0,-O0>)
  foreach(device host cuda)
    trigon_add_mpi_test(NAME ${name}.${device} RANKS ${arg_RANKS} LABEL trilinos
      COMMAND trigon-${name}-tests --work-on=${device})
  endforeach()
endfunction()

trigon_add_harness(adapter RANKS 1 2 3 4 SOURCES amesos2_test.cpp ifpack2_test.cpp)
