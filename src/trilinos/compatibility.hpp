// Everything that differs between the versions of Trilinos.
#pragma once

#include <Trilinos_version.h>

#if __has_include(<Ifpack2_Details_getCrsMatrix.hpp>)
#include <Ifpack2_Details_getCrsMatrix.hpp>
#endif

#include <Teuchos_RCP.hpp>
#include <Tpetra_CrsMatrix.hpp>

// In version 13, the headers that declare these two cannot be included together.
namespace Amesos2::Details {
void registerLinearSolverFactory();
}
namespace Ifpack2::Details {
void registerLinearSolverFactory();
}

namespace Trigon::adapters {

template <class Map>
int localSize(const Map& map) {
#if TRILINOS_MAJOR_MINOR_VERSION >= 130400
  return static_cast<int>(map.getLocalNumElements());
#else
  return static_cast<int>(map.getNodeNumElements());
#endif
}

template <class Matrix>
std::size_t longestLocalRow(const Matrix& a) {
#if TRILINOS_MAJOR_MINOR_VERSION >= 130400
  return a.getLocalMaxNumRowEntries();
#else
  return a.getNodeMaxNumRowEntries();
#endif
}

/// The CrsMatrix that the matrix is or, in newer Schwarz methods, keeps. Null if there is none.
template <class Scalar, class LO, class GO, class Node>
Teuchos::RCP<const Tpetra::CrsMatrix<Scalar, LO, GO, Node>> asCrsMatrix(
    const Teuchos::RCP<const Tpetra::RowMatrix<Scalar, LO, GO, Node>>& a) {
#if __has_include(<Ifpack2_Details_getCrsMatrix.hpp>) && defined(HAVE_IFPACK2_EXPLICIT_INSTANTIATION)
  return ::Ifpack2::Details::getCrsMatrix(a);
#else
  return Teuchos::rcp_dynamic_cast<const Tpetra::CrsMatrix<Scalar, LO, GO, Node>>(a);
#endif
}

}  // namespace Trigon::adapters
