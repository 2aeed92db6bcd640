# A plug-in that PETSc loads. Its file has no version, because PETSc derives the name of a function from it.
add_library(trigon_petsc SHARED calls.cpp factor.cpp krylov.cpp matrix.cpp operands.cpp options.cpp register.cpp schur.cpp)
add_library(Trigon::petsc ALIAS trigon_petsc)
trigon_set_warnings(trigon_petsc)
target_link_libraries(trigon_petsc PRIVATE Trigon::mpi PkgConfig::PETSC ${CMAKE_DL_LIBS})
target_link_options(trigon_petsc INTERFACE LINKER:--no-as-needed)
set_target_properties(trigon_petsc PROPERTIES EXPORT_NAME petsc CXX_VISIBILITY_PRESET hidden)
