// Trigon's names in Stratimikos. Link Trigon::stratimikos or Trigon::all_libs.
#pragma once

#include <Stratimikos_DefaultLinearSolverBuilder.hpp>

namespace Trigon {

/// Adds the direct solvers and Trigon_CG to the builder's "Linear Solver Type", and the factorizations to its
/// "Preconditioner Type". Call it before the builder gets its parameters. It also calls registerSolvers().
void enable(Stratimikos::DefaultLinearSolverBuilder& builder);

}  // namespace Trigon
