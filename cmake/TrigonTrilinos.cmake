# Finds MPI and Trilinos, for this build and for the users of the installed package.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
if(NOT Trilinos_PACKAGE_LIST)
  find_package(Trilinos QUIET CONFIG COMPONENTS Tpetra)
endif()

# Takes a package from the same Trilinos, if that has it.
macro(trigon_find_trilinos_package package)
  if(NOT ${package}_LIBRARIES AND "${package}" IN_LIST Trilinos_PACKAGE_LIST)
    find_package(${package} QUIET CONFIG PATHS "${Trilinos_DIR}/.." NO_DEFAULT_PATH)
  endif()
endmacro()

foreach(trigon_package Amesos2 Belos Ifpack2 Stratimikos)
  trigon_find_trilinos_package(${trigon_package})
endforeach()
if(NOT Ifpack2_LIBRARIES OR NOT Amesos2_LIBRARIES OR NOT Belos_LIBRARIES)
  message(FATAL_ERROR "Trigon needs Trilinos with Tpetra, Amesos2, Ifpack2 and Belos. Install Debian's "
    "trilinos-all-dev, add your Trilinos to CMAKE_PREFIX_PATH, or build the core alone with TRIGON_WITH_TRILINOS=OFF.")
endif()

# One imported target for some packages. Before version 14, Trilinos describes itself in variables only.
function(trigon_import_packages target)
  if(TARGET ${target})
    return()
  endif()
  add_library(${target} INTERFACE IMPORTED)
  foreach(package IN LISTS ARGN)
    if(TARGET ${package}::all_libs)
      target_link_libraries(${target} INTERFACE ${package}::all_libs)
    else()
      target_link_libraries(${target} INTERFACE ${${package}_LIBRARIES})
      target_include_directories(${target} INTERFACE ${${package}_INCLUDE_DIRS} ${${package}_TPL_INCLUDE_DIRS})
    endif()
  endforeach()
  target_link_libraries(${target} INTERFACE MPI::MPI_CXX)
endfunction()

trigon_import_packages(Trigon::stock_trilinos Ifpack2 Amesos2 Belos)
if(Stratimikos_LIBRARIES)
  trigon_import_packages(Trigon::stock_stratimikos Stratimikos)
endif()
