add_library(trigon_trilinos ${TRIGON_ADAPTER_LINKAGE}
  named_cg.cpp
  named_factorization.cpp
  named_solver.cpp
  names.cpp
  parameters.cpp)
add_library(Trigon::trilinos ALIAS trigon_trilinos)
trigon_add_tpetra_sources(trigon_trilinos analysis_cache.cpp factories.cpp step.cpp)
target_include_directories(trigon_trilinos PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(trigon_trilinos PUBLIC Trigon::mpi Trigon::stock_trilinos)
set_target_properties(trigon_trilinos PROPERTIES EXPORT_NAME trilinos VERSION ${PROJECT_VERSION})

include(CheckCXXSourceCompiles)
block()
  # Headers only: the targets may carry Kokkos's flags for nvcc.
  set(CMAKE_REQUIRED_INCLUDES ${PROJECT_SOURCE_DIR}/src ${TRIGON_TRILINOS_HEADERS} ${MPI_CXX_INCLUDE_DIRS})
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_CXX_STANDARD ${TRIGON_TRILINOS_STANDARD})
  check_cxx_source_compiles([[
    #include "trilinos/registry_opener.hpp"
    namespace Trigon::adapters {
    TRIGON_OPEN_REPOSITORY(Trilinos::Details::Impl::LinearSolverFactoryRepository<int, int, int>)
    }
    int main() {}]] TRIGON_CAN_OPEN_REGISTRY)
endblock()
if(TRIGON_CAN_OPEN_REGISTRY)
  set_property(SOURCE factories.cpp APPEND PROPERTY COMPILE_DEFINITIONS TRIGON_CAN_OPEN_REGISTRY)
else()
  message(WARNING "This Trilinos keeps its solver registry in a way that Trigon does not know, so SCHWARZ and AMESOS2 "
    "will not find Trigon's solvers by name. AdditiveSchwarz::setInnerPreconditioner still works.")
endif()

if(BUILD_SHARED_LIBS AND Trilinos_BUILD_SHARED_LIBS)
  add_library(trigon_register SHARED preload.cpp)
  add_library(Trigon::register ALIAS trigon_register)
  trigon_set_warnings(trigon_register)
  target_include_directories(trigon_register SYSTEM PRIVATE ${TRIGON_TRILINOS_HEADERS})
  target_compile_definitions(trigon_register PRIVATE TRIGON_ADAPTERS="$<TARGET_SONAME_FILE_NAME:trigon_trilinos>")
  target_link_libraries(trigon_register PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(trigon_register INTERFACE LINKER:--no-as-needed)
  set_target_properties(trigon_register PROPERTIES EXPORT_NAME register BUILD_RPATH "$ORIGIN")
  add_dependencies(trigon_register trigon_trilinos)
endif()

# A library of its own, because Stratimikos brings most of Trilinos with it.
if(TARGET Trigon::stock_stratimikos)
  add_library(trigon_stratimikos ${TRIGON_ADAPTER_LINKAGE})
  add_library(Trigon::stratimikos ALIAS trigon_stratimikos)
  trigon_add_tpetra_sources(trigon_stratimikos stratimikos.cpp)
  target_link_libraries(trigon_stratimikos PUBLIC trigon_trilinos Trigon::stock_stratimikos)
  set_target_properties(trigon_stratimikos PROPERTIES EXPORT_NAME stratimikos VERSION ${PROJECT_VERSION})
endif()
