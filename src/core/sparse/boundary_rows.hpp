// Dirichlet rows: rows that have no value but their diagonal entry, whether or not their columns were cleared too.
//
// With those rows first, A = [D 0; C S]. An engine factors diag(|D|, S), and the solve deals with C and with D's signs.
// A zero in D counts as 1, which holds that row of a singular matrix.
#pragma once

#include "Trigon/core/hermitian_rules.hpp"
#include "sparse/matrix.hpp"

namespace Trigon::core {

template <class T>
class BoundaryRows {
 public:
  explicit BoundaryRows(const Matrix<T>& matrix) : matrix_(matrix) {}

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
  Array<char> marks_;
  Array<char> coupled_;  ///< for each row, whether it has a value in C
};

}  // namespace Trigon::core
