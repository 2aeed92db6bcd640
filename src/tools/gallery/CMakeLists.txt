# Model problems, for the programs and tests. Not installed.
find_path(TRIGON_QHULL_INCLUDE_DIR libqhull_r/qhull_ra.h REQUIRED)
find_library(TRIGON_QHULL_LIBRARY qhull_r REQUIRED)

add_library(trigon_gallery STATIC beyond_definite.cpp cad_parts.cpp gallery.cpp grids.cpp meshes.cpp shapes.cpp)
trigon_set_warnings(trigon_gallery)
target_include_directories(trigon_gallery SYSTEM PRIVATE ${TRIGON_QHULL_INCLUDE_DIR})
target_link_libraries(trigon_gallery PUBLIC trigon_io PRIVATE ${TRIGON_QHULL_LIBRARY})
