// The Schur complement of a factored Mat, which PETSc itself keeps, factors and hands out.
#pragma once

#include <vector>

#include "mpi/solvers.hpp"
#include "petsc/matrix.hpp"

namespace Trigon::petsc {

class Schur {
 public:
  explicit Schur(Mat factor) : factor_(factor) {}

  /// For MatFactorSetSchurIS.
  void setRows(IS rows);
  const std::vector<int>& rows() const { return rows_; }
  /// After each factorization.
  void update(mpi::Factorization<PetscScalar>& factorization) const;
  /// The whole system, through PETSc's dense factor of the complement.
  void solve(mpi::Factorization<PetscScalar>& factorization, Vec b, Vec x, const core::Placement& placement) const;

 private:
  Mat factor_;
  std::vector<int> rows_;
  Owned<IS> set_;
};

}  // namespace Trigon::petsc
