// Drop-in replacements for Amesos2::create and Amesos2::query: write Trigon:: in front of them.
#pragma once

#include <Amesos2.hpp>
#include <Tpetra_BlockCrsMatrix_fwd.hpp>
#include <string>

#include "Trigon/Solvers.hpp"

namespace Trigon::Amesos2 {
namespace detail {

/// Stock Amesos2 does not compile for a matrix class that it has no adapter for.
template <class Matrix>
inline constexpr bool stockTakes = true;
template <class Scalar, class LO, class GO, class Node>
inline constexpr bool stockTakes<Tpetra::RowMatrix<Scalar, LO, GO, Node>> = false;
template <class Scalar, class LO, class GO, class Node>
inline constexpr bool stockTakes<Tpetra::BlockCrsMatrix<Scalar, LO, GO, Node>> = false;

}  // namespace detail

inline bool query(const std::string& name) { return isDirectSolver(name) || ::Amesos2::query(name); }

/// Trigon's solver of that name, or else stock Amesos2's.
template <class Matrix, class Vector>
Teuchos::RCP<::Amesos2::Solver<Matrix, Vector>> create(const std::string& name, const Teuchos::RCP<const Matrix>& a,
                                                       const Teuchos::RCP<Vector>& x = Teuchos::null,
                                                       const Teuchos::RCP<const Vector>& b = Teuchos::null) {
  if constexpr (detail::stockTakes<Matrix>) {
    if (!isFactorization(name)) return ::Amesos2::create<Matrix, Vector>(name, a, x, b);
  }
  auto solver = createSolver<Matrix, Vector>(name, a);
  solver->setX(x);
  solver->setB(b);
  return solver;
}

}  // namespace Trigon::Amesos2
