# Lets Open MPI start more ranks than there are cores, also in a container, without tying them to cores.
# It leaks, so LeakSanitizer is left to the tests without it.
set(TRIGON_MPI_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  PRTE_MCA_mapby=:oversubscribe PRTE_MCA_bindto=none ASAN_OPTIONS=detect_leaks=0)

# trigon_add_mpi_test(NAME name RANKS count... COMMAND target argument... [LABEL label])
# Adds NAME.npCOUNT for each count. Exit status 77 means skipped.
function(trigon_add_mpi_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;LABEL" "RANKS;COMMAND")
  list(POP_FRONT arg_COMMAND target)
  foreach(ranks IN LISTS arg_RANKS)
    set(name ${arg_NAME}.np${ranks})
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
      $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${arg_COMMAND})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TRIGON_MPI_TEST_ENVIRONMENT}" PROCESSORS ${ranks}
      SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS "${arg_LABEL}")
  endforeach()
endfunction()
