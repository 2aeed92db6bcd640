# Build type, language level and warnings.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Gives a target the project's language level and warnings.
function(trigon_set_warnings target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  if(CMAKE_CUDA_COMPILER_LOADED)
    target_compile_features(${target} PRIVATE cuda_std_17)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers,-Wno-unknown-pragmas>")
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${TRIGON_WARNINGS_AS_ERRORS})
endfunction()

# Lets a target include the core's own headers, which need CUDA and OpenMP.
function(trigon_use_internals target)
  trigon_set_warnings(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/core)
  # CUDA 13 keeps Thrust, CUB and libcu++ in a folder of their own.
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  target_include_directories(${target} SYSTEM PRIVATE ${cuda_headers}/cccl)
  # Complex products without the recovery of infinities from NaN, which costs more than the product.
  target_compile_definitions(${target} PRIVATE LIBCUDACXX_ENABLE_SIMPLIFIED_COMPLEX_MULTIPLICATION)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=${OpenMP_CXX_FLAGS}>")
  # The static runtime lets programs start on machines without a driver.
  target_link_libraries(${target} PRIVATE CUDA::cudart_static OpenMP::OpenMP_CXX)
endfunction()
