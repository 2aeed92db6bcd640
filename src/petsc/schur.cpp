#include "petsc/schur.hpp"

#include <petsc/private/matimpl.h>

#include "petsc/operands.hpp"

namespace Trigon::petsc {

void Schur::setRows(IS rows) {
  int ranks = 0;
  MPI_Comm_size(PetscObjectComm(objectOf(factor_)), &ranks);
  if (ranks > 1) throw InvalidArgument("PETSc keeps the Schur complement of a sequential matrix only.");
  PetscInt count = 0;
  const PetscInt* indices = nullptr;
  call(ISGetLocalSize(rows, &count));
  call(ISGetIndices(rows, &indices));
  rows_.assign(indices, indices + count);
  call(ISRestoreIndices(rows, &indices));
  IS copy = nullptr;
  call(ISDuplicate(rows, &copy));
  set_.reset(copy);
  call(MatCreateSeqDense(PETSC_COMM_SELF, count, count, nullptr, &factor_->schur));
}

void Schur::update(mpi::Factorization<PetscScalar>& factorization) const {
  if (rows_.empty()) return;
  const std::vector<PetscScalar> complement = factorization.schurComplement();
  call(MatFactorRestoreSchurComplement(factor_, nullptr, MAT_FACTOR_SCHUR_UNFACTORED));
  PetscScalar* values = nullptr;
  call(MatDenseGetArrayWrite(factor_->schur, &values));
  std::copy(complement.begin(), complement.end(), values);
  call(MatDenseRestoreArrayWrite(factor_->schur, &values));
  // Its dense Cholesky otherwise takes a complex matrix for symmetric.
  if (factor_->factortype == MAT_FACTOR_CHOLESKY && factorization.summary().statistics.inertia)
    call(MatSetOption(factor_->schur, MAT_HERMITIAN, PETSC_TRUE));
}

void Schur::solve(mpi::Factorization<PetscScalar>& factorization, Vec b, Vec x,
                  const core::Placement& placement) const {
  using Core = core::Factorization<PetscScalar>;
  withOperands(b, x, placement, false, [&](const auto& fetch) { factorization.apply(&Core::condense, fetch); });
  Vec condensed = nullptr;
  Vec solution = nullptr;
  call(MatCreateVecs(factor_->schur, &solution, &condensed));
  const std::array<Owned<Vec>, 2> owned{Owned<Vec>(condensed), Owned<Vec>(solution)};
  call(VecISCopy(x, set_.get(), SCATTER_REVERSE, condensed));
  call(MatFactorSolveSchurComplement(factor_, condensed, solution));
  call(VecISCopy(x, set_.get(), SCATTER_FORWARD, solution));
  withOperands(b, x, placement, true, [&](const auto& fetch) { factorization.apply(&Core::expand, fetch); });
}

}  // namespace Trigon::petsc
