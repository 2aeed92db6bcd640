find_package(nlohmann_json REQUIRED)

add_executable(trigon-bench-petsc steps.cpp)
trigon_set_warnings(trigon-bench-petsc)
target_link_libraries(trigon-bench-petsc PRIVATE Trigon::petsc Trigon::core trigon_gallery PkgConfig::PETSC MPI::MPI_CXX
  nlohmann_json::nlohmann_json)
