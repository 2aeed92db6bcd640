// The solver type "trigon" for PETSc's cholesky, lu and icc.
#pragma once

#include <petscmat.h>

namespace Trigon::petsc {

inline constexpr MatSolverType solverType = "trigon";

PetscErrorCode getFactor(Mat a, MatFactorType type, Mat* factor);

}  // namespace Trigon::petsc
