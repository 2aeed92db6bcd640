// Drop-in replacements for Amesos2::create and Amesos2::query: write Trigon:: in front of them.
#pragma once

#include <Amesos2.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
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

/// Trigon's library holds solvers for these, and not for others that stock Amesos2 takes, such as Epetra's.
template <class Matrix>
inline constexpr bool trigonTakes = !stockTakes<Matrix>;
template <class Scalar, class LO, class GO, class Node>
inline constexpr bool trigonTakes<Tpetra::CrsMatrix<Scalar, LO, GO, Node>> = true;
template <class Scalar, class Space, class Size>
inline constexpr bool trigonTakes<KokkosSparse::CrsMatrix<Scalar, int, Space, void, Size>> = true;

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
  if constexpr (detail::trigonTakes<Matrix>) {
    auto solver = createSolver<Matrix, Vector>(name, a);
    solver->setX(x);
    solver->setB(b);
    return solver;
  } else {
    throw InvalidArgument(name + " takes matrices of Tpetra and of Kokkos Kernels only.");
  }
}

/// The solver does not own what the pointers point to.
template <class Matrix, class Vector>
Teuchos::RCP<::Amesos2::Solver<Matrix, Vector>> create(const std::string& name, const Matrix* a, Vector* x = nullptr,
                                                       const Vector* b = nullptr) {
  return Amesos2::create<Matrix, Vector>(name, Teuchos::rcp(a, false), Teuchos::rcp(x, false), Teuchos::rcp(b, false));
}

// Without a name these give stock Amesos2's default, KLU2.

template <class Matrix, class Vector>
Teuchos::RCP<::Amesos2::Solver<Matrix, Vector>> create(const Teuchos::RCP<const Matrix>& a,
                                                       const Teuchos::RCP<Vector>& x,
                                                       const Teuchos::RCP<const Vector>& b) {
  return Amesos2::create<Matrix, Vector>("KLU2", a, x, b);
}

template <class Matrix, class Vector>
Teuchos::RCP<::Amesos2::Solver<Matrix, Vector>> create(const Matrix* a, Vector* x, const Vector* b) {
  return Amesos2::create<Matrix, Vector>("KLU2", a, x, b);
}

}  // namespace Trigon::Amesos2
