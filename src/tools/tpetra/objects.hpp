// Makes Tpetra's maps, matrices and vectors, for the programs and the tests. Where Trilinos has no explicit
// instantiation, their constructors take minutes to compile, so they are called in this one file.
#pragma once

#include <Tpetra_CrsMatrix.hpp>
#include <Tpetra_MultiVector.hpp>
#include <cstddef>
#include <vector>

#include "tools/io/matrix.hpp"

namespace Trigon::tpetra {

using Map = Tpetra::Map<>;
using GlobalId = Map::global_ordinal_type;
using MapPointer = Teuchos::RCP<const Map>;
using CommPointer = Teuchos::RCP<const Teuchos::Comm<int>>;

/// The ids from 0 to size - 1, in even consecutive shares.
MapPointer uniformMap(GlobalId size, const CommPointer& comm);
/// The same with this many on this rank.
MapPointer consecutiveMap(std::size_t own, const CommPointer& comm);
MapPointer listedMap(const std::vector<GlobalId>& ids, const CommPointer& comm);

/// A rank's rows, with global ids for columns.
template <class Scalar>
struct LocalRows {
  std::vector<std::size_t> offsets{0};
  std::vector<GlobalId> columns;
  std::vector<Scalar> values;
};

struct MatrixMaps {
  MapPointer rows;
  MapPointer domain = rows;
  MapPointer range = rows;
  MapPointer columns;  ///< if null, the rows followed by the other columns in use
};

template <class Scalar>
struct TpetraObjects {
  using Matrix = Tpetra::CrsMatrix<Scalar>;
  using Vectors = Tpetra::MultiVector<Scalar>;

  static Teuchos::RCP<Matrix> matrix(MatrixMaps maps, const LocalRows<Scalar>& rows);
  static Teuchos::RCP<Vectors> vectors(const MapPointer& map, const io::Vectors<Scalar>& local);
  static io::Vectors<Scalar> localPart(const Vectors& vectors);
};

}  // namespace Trigon::tpetra

/// Calls MACRO(Scalar) for the scalars that Tpetra enables.
#define TRIGON_FOR_TPETRA_SCALARS(MACRO) \
  TRIGON_IF_FLOAT(MACRO) TRIGON_IF_DOUBLE(MACRO) TRIGON_IF_COMPLEX_FLOAT(MACRO) TRIGON_IF_COMPLEX_DOUBLE(MACRO)

#ifdef HAVE_TPETRA_INST_FLOAT
#define TRIGON_IF_FLOAT(MACRO) MACRO(float)
#else
#define TRIGON_IF_FLOAT(MACRO)
#endif

#ifdef HAVE_TPETRA_INST_DOUBLE
#define TRIGON_IF_DOUBLE(MACRO) MACRO(double)
#else
#define TRIGON_IF_DOUBLE(MACRO)
#endif

// These names are single words, as test names need them.
using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

#ifdef HAVE_TPETRA_INST_COMPLEX_FLOAT
#define TRIGON_IF_COMPLEX_FLOAT(MACRO) MACRO(ComplexFloat)
#else
#define TRIGON_IF_COMPLEX_FLOAT(MACRO)
#endif

#ifdef HAVE_TPETRA_INST_COMPLEX_DOUBLE
#define TRIGON_IF_COMPLEX_DOUBLE(MACRO) MACRO(ComplexDouble)
#else
#define TRIGON_IF_COMPLEX_DOUBLE(MACRO)
#endif

#ifndef HAVE_TPETRA_EXPLICIT_INSTANTIATION
extern template class Tpetra::Map<>;
#define TRIGON_EXTERN_VECTORS(Scalar) extern template class Tpetra::MultiVector<Scalar>;
TRIGON_FOR_TPETRA_SCALARS(TRIGON_EXTERN_VECTORS)
#endif
