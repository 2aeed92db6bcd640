add_library(trigon_core)
add_library(Trigon::core ALIAS trigon_core)
trigon_use_internals(trigon_core)
target_include_directories(trigon_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(trigon_core PROPERTIES EXPORT_NAME core VERSION ${PROJECT_VERSION})

# The layers of the core, lowest first. Each adds its sources to trigon_core.
add_subdirectory(device)
add_subdirectory(sparse)
add_subdirectory(ordering)
add_subdirectory(symbolic)
add_subdirectory(algebra)
add_subdirectory(triangular)
add_subdirectory(ic0)
add_subdirectory(vendor)
add_subdirectory(cholesky)

add_subdirectory(solver)
add_subdirectory(krylov)
