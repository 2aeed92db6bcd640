find_package(BLAS REQUIRED)
find_package(LAPACK REQUIRED)
target_sources(trigon_core PRIVATE algorithms.cu blas.cpp errors.cpp executor.cpp gpu_resources.cpp memory.cpp placed.cpp)
target_link_libraries(trigon_core PRIVATE LAPACK::LAPACK BLAS::BLAS ${CMAKE_DL_LIBS})
