// Lends the arrays of two vectors, or of two dense matrices, to a solve.
#pragma once

#include <functional>

#include "mpi/distribution.hpp"
#include "petsc/matrix.hpp"

namespace Trigon::petsc {

using Solve = std::function<void(const mpi::FetchOperands<PetscScalar>&)>;

/// Arrays on the GPU are used there if the matrix's placement says so.
void withOperands(Vec b, Vec x, const core::Placement& placement, bool readsX, const Solve& solve);
void withOperands(Mat b, Mat x, const core::Placement& placement, const Solve& solve);

/// What MatSetNearNullSpace has given the matrix, which must outlive the result.
mpi::FetchNearNullSpace<PetscScalar> nearNullSpaceOf(Mat a);

}  // namespace Trigon::petsc
