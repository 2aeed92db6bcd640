# Beside another build's core, these are built only when asked for by name.
if(TRIGON_USE_INSTALLED_CORE)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_executable(trigon-bench-interfaces)
trigon_add_tpetra_sources(trigon-bench-interfaces interfaces.cpp)
target_link_libraries(trigon-bench-interfaces PRIVATE trigon_tpetra_objects trigon_gallery)
if(TARGET Trigon::stock_MueLu AND TARGET Trigon::stratimikos)
  trigon_add_tpetra_sources(trigon-bench-interfaces stock_interfaces.cpp)
  target_compile_definitions(trigon-bench-interfaces PRIVATE TRIGON_HAVE_STOCK_INTERFACES)
  target_link_libraries(trigon-bench-interfaces PRIVATE Trigon::stratimikos Trigon::stock_MueLu)
endif()

if(TARGET Trigon::stock_MueLu)
  add_executable(trigon-bench-muelu)
  trigon_add_tpetra_sources(trigon-bench-muelu muelu.cpp)
  target_link_libraries(trigon-bench-muelu PRIVATE trigon_tpetra_objects trigon_gallery Trigon::stock_MueLu)
endif()
