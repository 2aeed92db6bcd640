# Matrix Market files, for the programs and tests. Not installed.
find_package(LibArchive REQUIRED)
find_package(FastFloat REQUIRED)

add_library(trigon_io STATIC files.cpp matrix_market.cpp matrix_market_syntax.cpp)
trigon_set_warnings(trigon_io)
target_include_directories(trigon_io PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(trigon_io PUBLIC Trigon::core PRIVATE LibArchive::LibArchive FastFloat::fast_float)
