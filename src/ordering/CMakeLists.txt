target_sources(trigon_core PRIVATE
  coarsening.cu
  distances.cu
  graph.cpp
  level_sets.cpp
  library_orders.cpp
  minimum_fill.cpp
  nested_dissection.cpp
  ordering.cpp
  row_graph.cu
  separator.cpp
  subdomain.cpp)

find_path(AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)
target_include_directories(trigon_core SYSTEM PRIVATE ${AMD_INCLUDE_DIR})
target_link_libraries(trigon_core PRIVATE ${AMD_LIBRARY})

find_path(METIS_INCLUDE_DIR metis.h)
find_library(METIS_LIBRARY metis)
include(CMakeDependentOption)
cmake_dependent_option(TRIGON_WITH_METIS "Offer METIS as an ordering" ON "METIS_INCLUDE_DIR;METIS_LIBRARY" OFF)
if(TRIGON_WITH_METIS)
  set_property(SOURCE library_orders.cpp TARGET_DIRECTORY trigon_core PROPERTY COMPILE_DEFINITIONS TRIGON_HAS_METIS)
  target_include_directories(trigon_core SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  target_link_libraries(trigon_core PRIVATE ${METIS_LIBRARY})
endif()
