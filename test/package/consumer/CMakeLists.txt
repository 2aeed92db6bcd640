# An application's project. It takes Trigon from an installation or, given TRIGON_GIT_URL, through FetchContent.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)

if(TRIGON_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Trigon GIT_REPOSITORY ${TRIGON_GIT_URL} GIT_TAG ${TRIGON_GIT_TAG})
  FetchContent_MakeAvailable(Trigon)
else()
  find_package(Trigon 0.1 REQUIRED)
endif()

add_executable(application ${EXAMPLES}/direct_solve.cpp)
target_link_libraries(application PRIVATE Trigon::all_libs)
