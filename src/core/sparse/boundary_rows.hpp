// Dirichlet rows: rows that were replaced by their diagonal entry while their columns were left.
//
// With those rows first, A = [D 0; C S]. The engines factor the Hermitian diag(D, S), and the solve deals with C.
#pragma once

#include "sparse/pattern.hpp"

namespace Trigon::core {

template <class T>
struct BoundaryRows {
  /// Marks the rows of `input`, which holds a value for each entry of the pattern, and makes room for C.
  void find(const Pattern& pattern, const T* input);

  /// Before solving A x = b: subtracts C D^-1 b from b, in place. `values` are those of diag(D, S).
  void eliminate(const Pattern& pattern, const T* values, DenseView<T> b) const;
  /// After solving diag(D, S) x = b in place of A^H x = b: subtracts D^-1 C^H x from x.
  void substituteAdjoint(const Pattern& pattern, const T* values, DenseView<T> x) const;

  bool present = false;  ///< the arrays mean nothing otherwise
  Array<char> interior;  ///< for each row, whether it has a value off the diagonal
  Array<char> coupled;   ///< for each row, whether it has a value in C
  Array<T> coupling;     ///< for each entry of the pattern, its value in C or zero
};

}  // namespace Trigon::core
