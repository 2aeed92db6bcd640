# Tpetra's maps, matrices and vectors from plain arrays, for the programs and tests. Not installed.
add_library(trigon_tpetra_objects STATIC)
trigon_add_tpetra_sources(trigon_tpetra_objects objects.cpp)
target_link_libraries(trigon_tpetra_objects PUBLIC Trigon::trilinos trigon_io)
