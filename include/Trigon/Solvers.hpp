// Trigon's solvers behind Trilinos's interfaces. These factories know only Trigon's names, and are quick to compile.
// Amesos2.hpp and Ifpack2.hpp have the ones that also know the stock names.
//
// The library holds them for the scalars, ordinals and nodes that Tpetra enables. Names match in any letter case.
// Errors derive from Trigon::Error, are thrown on every rank, and give rows by their global ids.
#pragma once

#include <Amesos2_Solver_decl.hpp>
#include <Ifpack2_Preconditioner.hpp>
#include <string>

#include "Trigon/Reports.hpp"

namespace Trigon {

/// Whether the name is that of one of Trigon's direct solvers.
bool isDirectSolver(const std::string& name);
/// Whether the name is that of one of Trigon's factorizations, complete or not.
bool isFactorization(const std::string& name);

/// A direct solver. Matrix is a Tpetra::CrsMatrix, BlockCrsMatrix or RowMatrix, and Vector a Tpetra::MultiVector.
/// On one rank they may also be a KokkosSparse::CrsMatrix and a Kokkos::View of rank 2 with LayoutLeft.
template <class Matrix, class Vector>
Teuchos::RCP<::Amesos2::Solver<Matrix, Vector>> createSolver(const std::string& name,
                                                             const Teuchos::RCP<const Matrix>& a);

/// An operator that applies the inverse of a factorization: for a direct solver that of the whole matrix, and for
/// IC0 that of each rank's own block. It also implements Ifpack2::Details::CanChangeMatrix. The matrix may be null.
template <class Scalar, class LO, class GO, class Node>
Teuchos::RCP<::Ifpack2::Preconditioner<Scalar, LO, GO, Node>> createPreconditioner(
    const std::string& name, const Teuchos::RCP<const Tpetra::RowMatrix<Scalar, LO, GO, Node>>& a);

template <class Matrix, class Scalar = typename Matrix::scalar_type, class LO = typename Matrix::local_ordinal_type,
          class GO = typename Matrix::global_ordinal_type, class Node = typename Matrix::node_type>
auto createPreconditioner(const std::string& name, const Teuchos::RCP<Matrix>& a) {
  return createPreconditioner<Scalar, LO, GO, Node>(name, a);
}

/// The inverse of a matrix as a Tpetra::Operator that is ready to apply, as shift-and-invert methods need it.
template <class Matrix>
auto createInverse(const Teuchos::RCP<Matrix>& a, const std::string& name = "Trigon_Direct",
                   const Teuchos::ParameterList& parameters = {}) {
  auto inverse = createPreconditioner(name, a);
  if (isDirectSolver(name)) {  // no outer iteration judges the answers
    inverse->setParameters(
        Teuchos::ParameterList().set(core::nullPivotsKey, "refuse").set(core::inaccurateSolvesKey, "throw"));
  }
  inverse->setParameters(parameters);
  inverse->compute();
  return inverse;
}

}  // namespace Trigon
