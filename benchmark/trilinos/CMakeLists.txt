add_executable(trigon-bench-adapters)
trigon_add_tpetra_sources(trigon-bench-adapters adapters.cpp)
target_link_libraries(trigon-bench-adapters PRIVATE trigon_tpetra_objects)

if(TARGET Trigon::stock_MueLu)
  add_executable(trigon-bench-muelu)
  trigon_add_tpetra_sources(trigon-bench-muelu muelu.cpp)
  target_link_libraries(trigon-bench-muelu PRIVATE trigon_tpetra_objects Trigon::stock_MueLu)
endif()
