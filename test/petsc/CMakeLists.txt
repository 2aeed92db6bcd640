# Programs that know nothing of Trigon.
enable_language(C)
find_package(MPI REQUIRED COMPONENTS C)
set(load -dll_append $<TARGET_FILE:trigon_petsc>)

add_library(trigon_petsc_program OBJECT program.c)
trigon_set_warnings(trigon_petsc_program)
target_link_libraries(trigon_petsc_program PUBLIC PkgConfig::PETSC MPI::MPI_C)
foreach(way loading linked)
  add_executable(trigon-petsc-${way})
  target_link_libraries(trigon-petsc-${way} PRIVATE trigon_petsc_program)
endforeach()
target_link_libraries(trigon-petsc-linked PRIVATE Trigon::petsc)
trigon_add_mpi_test(NAME petsc.loading RANKS 1 3 LABEL petsc COMMAND trigon-petsc-loading ${load})
trigon_add_mpi_test(NAME petsc.linked RANKS 1 LABEL petsc COMMAND trigon-petsc-linked)

add_test(NAME petsc.help COMMAND trigon-petsc-loading ${load} -help)
set_tests_properties(petsc.help PROPERTIES ENVIRONMENT "${TRIGON_MPI_TEST_ENVIRONMENT}" LABELS petsc
  PASS_REGULAR_EXPRESSION "-s1_mat_trigon_null_pivots")

# petsc4py lies in PETSc's prefix, for the Python there or else for the system's.
find_program(TRIGON_PETSC_PYTHON python3 HINTS ${PETSC_PREFIX}/bin /usr/bin)
add_executable(trigon_petsc_python IMPORTED)
set_target_properties(trigon_petsc_python PROPERTIES IMPORTED_LOCATION ${TRIGON_PETSC_PYTHON})
trigon_add_mpi_test(NAME petsc.python RANKS 1 3 LABEL petsc COMMAND trigon_petsc_python ${CMAKE_CURRENT_SOURCE_DIR}/script.py
  ${load} -ksp_type preonly -pc_type cholesky -pc_factor_mat_solver_type trigon -mat_trigon_ordering minimum_degree)
set_property(TEST petsc.python.np1 petsc.python.np3 APPEND PROPERTY ENVIRONMENT 
  PYTHONPATH=${PETSC_PREFIX}/lib/python3/dist-packages:${PETSC_PREFIX}/lib)
trigon_add_mpi_test(NAME petsc.fenics RANKS 1 3 LABEL petsc COMMAND trigon_petsc_python ${CMAKE_CURRENT_SOURCE_DIR}/fenics.py)
set_property(TEST petsc.fenics.np1 petsc.fenics.np3 APPEND PROPERTY ENVIRONMENT
  "PETSC_OPTIONS=-dll_append $<TARGET_FILE:trigon_petsc>")
