// Dirichlet rows: rows that have no value but their diagonal entry, whether or not their columns were cleared too.
//
// With those rows first, A = [D 0; C S]. An engine factors diag(E, S) for a real E with |E| = |D|, and the solve deals
// with C and with D / E. A zero in D counts as 1, which holds that row of a singular matrix.
#pragma once

#include "Trigon/core/hermitian_rules.hpp"
#include "sparse/matrix.hpp"

namespace Trigon::core {

/// The entry of E for one of D. Unless it has to be positive it keeps its sign, for the inertia.
template <class T>
TRIGON_HOST_DEVICE RealOf<T> standIn(T diagonal, bool positive) {
  return positive || !(realPart(diagonal) < 0) ? magnitude(diagonal) : -magnitude(diagonal);
}

template <class T>
class BoundaryRows {
 public:
  BoundaryRows(const Matrix<T>& matrix, bool positive) : matrix_(matrix), positive_(positive) {}

  /// Marks the rows of the matrix's present values. Waits for the device.
  Sides find();
  /// For each row, whether it is one.
  const char* marks() const { return marks_.data(); }

  /// Before the engine solves for A x = b: subtracts C D^-1 b from b, in place.
  void eliminate(DenseView<T> b) const;
  /// After it: corrects the boundary rows of x, for A or for its adjoint.
  void complete(DenseView<T> x, bool adjoint) const;

 private:
  const Matrix<T>& matrix_;
  const bool positive_;
  Array<char> marks_;
  Array<char> coupled_;  ///< for each row, whether it has a value in C
};

}  // namespace Trigon::core
