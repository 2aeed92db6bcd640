# The solvers, with no MPI and no Trilinos. The layers are listed lowest first.
add_library(trigon_core
  runtime/algorithms.cu
  runtime/blas.cpp
  runtime/buffer.cpp
  runtime/errors.cpp
  runtime/executor.cpp
  runtime/gpu_resources.cpp
  runtime/memory.cpp
  runtime/node.cpp
  runtime/pinned_ring.cpp
  algebra/algebra.cpp
  algebra/assembly.cu
  algebra/products.cu
  algebra/rounding.cu
  algebra/ties.cu
  algebra/vectors.cu
  sparse/boundary_rows.cu
  sparse/input_pattern.cu
  sparse/matrix.cu
  sparse/nodes.cu
  sparse/partition.cu
  sparse/prepared_matrix.cu
  sparse/row_permutation.cu
  engine/inverse.cpp
  direct/ordering/coarsening.cu
  direct/ordering/distances.cu
  direct/ordering/graph.cpp
  direct/ordering/grid_search.cpp
  direct/ordering/level_sets.cpp
  direct/ordering/library_orders.cpp
  direct/ordering/minimum_fill.cpp
  direct/ordering/multilevel_search.cpp
  direct/ordering/nested_dissection.cpp
  direct/ordering/ordering.cpp
  direct/ordering/row_graph.cu
  direct/ordering/separator.cpp
  direct/ordering/subdomain.cpp
  direct/symbolic/assembly_tree.cpp
  direct/symbolic/fronts.cpp
  direct/plan/arena.cpp
  direct/plan/distribute_entries.cu
  direct/plan/layout.cpp
  direct/plan/margin.cpp
  direct/plan/phases.cpp
  direct/plan/plan.cpp
  direct/plan/repeat_plan.cu
  direct/plan/schedule.cpp
  direct/plan/timeline.cpp
  direct/factor/gpu_factor.cu
  direct/factor/host_factor.cpp
  direct/solve/gpu_solve.cu
  direct/solve/host_solve.cpp
  direct/factor_arrays.cpp
  direct/inversion/gpu_inverse.cu
  direct/inversion/host_inverse.cpp
  direct/inversion/inverse_plan.cpp
  direct/inversion/selected_inverse.cu
  direct/queries/determinant.cu
  direct/queries/half_solves.cu
  direct/queries/margin_values.cu
  direct/queries/sparse_factors.cpp
  direct/spread/choice.cpp
  direct/spread/courier.cpp
  direct/spread/crew.cpp
  direct/spread/helper.cpp
  direct/spread/jobs.cpp
  direct/spread/packing.cu
  direct/spread/portions.cpp
  direct/spread/prediction.cpp
  direct/spread/residence.cpp
  direct/spread/share.cpp
  direct/spread/share_plan.cpp
  direct/spread/sweeps.cpp
  direct/pivoting/balance.cu
  direct/pivoting/growth.cu
  direct/pivoting/matching.cpp
  direct/pivoting/paired_tree.cpp
  direct/pivoting/partners.cu
  direct/pivoting/pivoted_engine.cpp
  direct/pivoting/postponement.cpp
  direct/safeguards/definite.cpp
  direct/safeguards/evidence.cu
  direct/safeguards/gmres.cpp
  direct/safeguards/pivoted.cpp
  direct/safeguards/refinement.cpp
  direct/safeguards/residuals.cu
  direct/safeguards/safeguards.cpp
  direct/safeguards/spectrum.cu
  direct/multifrontal.cpp
  iterative/triangular/levels.cu
  iterative/triangular/packs.cu
  iterative/triangular/schedule.cu
  iterative/triangular/sweep.cu
  iterative/ic0/breakdown.cu
  iterative/ic0/elimination.cu
  iterative/ic0/factor_size.cu
  iterative/ic0/ic0_engine.cpp
  iterative/ic0/ic0_ordering.cu
  iterative/ic0/padding.cu
  iterative/coarse/aggregates.cu
  iterative/coarse/coarse_level.cpp
  iterative/coarse/coarse_solver.cpp
  iterative/coarse/galerkin.cu
  iterative/coarse/motions.cu
  iterative/coarse/prolongator.cu
  iterative/cg/escalation.cpp
  iterative/cg/fused_iteration.cu
  iterative/cg/general_iteration.cu
  iterative/cg/linear_system.cu
  iterative/cg/restarts.cpp
  solver/analysis.cpp
  solver/batch.cpp
  solver/batch_members.cu
  solver/conjugate_gradient.cpp
  solver/factorization.cpp
  solver/factorizer.cpp
  solver/fingerprint.cu
  solver/late_start.cpp
  solver/options.cpp
  solver/placed.cpp
  solver/queries.cpp
  solver/registry.cpp
  solver/scaled_solve.cu
  solver/schur.cu
  solver/single_factor.cpp
  solver/triangular_solver.cu)
add_library(Trigon::core ALIAS trigon_core)
trigon_use_internals(trigon_core)
target_include_directories(trigon_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(trigon_core PROPERTIES EXPORT_NAME core VERSION ${PROJECT_VERSION})

find_package(LAPACK REQUIRED)
target_link_libraries(trigon_core PRIVATE LAPACK::LAPACK ${CMAKE_DL_LIBS})

find_path(AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)
# A static AMD does not bring its allocator along.
find_library(SUITESPARSE_CONFIG_LIBRARY suitesparseconfig REQUIRED)
target_include_directories(trigon_core SYSTEM PRIVATE ${AMD_INCLUDE_DIR})
target_link_libraries(trigon_core PRIVATE ${AMD_LIBRARY} ${SUITESPARSE_CONFIG_LIBRARY})

find_path(METIS_INCLUDE_DIR metis.h)
find_library(METIS_LIBRARY metis)
include(CMakeDependentOption)
cmake_dependent_option(TRIGON_WITH_METIS "Offer METIS as an ordering" ON "METIS_INCLUDE_DIR;METIS_LIBRARY" OFF)
if(TRIGON_WITH_METIS)
  set_property(SOURCE direct/ordering/library_orders.cpp PROPERTY COMPILE_DEFINITIONS TRIGON_HAS_METIS)
  target_include_directories(trigon_core SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  target_link_libraries(trigon_core PRIVATE ${METIS_LIBRARY})
endif()

add_subdirectory(vendor)
