// Residuals of the system as it was given, in higher precision, and the backward errors that they stand for.
#pragma once

#include <vector>

#include "algebra/totals.hpp"
#include "sparse/prepared_matrix.hpp"

namespace Trigon::core {

/// In the maximum norm. Both are zero for a right-hand side that is not finite, which cannot be helped.
struct BackwardError {
  /// |r| / (|A| |x| + |b|) for the system in balanced units.
  double scaled = 0;
  /// The worst row's |r(i)| / (|A(i,:)| |x|) in the caller's units, where a penalty row cannot outweigh the others.
  double rowwise = 0;
  /// Whether the held rows' equations are met too, as far as the other rows' rounding allows.
  bool consistent = true;
  double held = 0;  ///< as `scaled`, for those rows

  double worst() const { return scaled > rowwise ? scaled : rowwise; }
};

template <class T>
struct Residuals {
  static constexpr int mostColumns = Totals::mostBatches;

  /// r = b - A x, or the same with A^H. A null b is zero. r is zero in the held rows. Does not wait for the device.
  void compute(DenseView<const T> b, DenseView<const T> x, DenseView<T> r) const;
  /// Of the columns that were just computed. Waits for the device.
  std::vector<BackwardError> errors(int columns) const;

  /// The units of the equations, and of the unknowns.
  const RealOf<T>* rowUnits() const { return matrix.units(adjoint ? 1 : 0); }
  const RealOf<T>* columnUnits() const { return matrix.units(adjoint ? 0 : 1); }

  Totals& totals;
  const PreparedMatrix<T>& matrix;  ///< for the given matrix and its units
  const char* held;                 ///< for each row, whether its equation is left out; or null
  bool adjoint;
};

}  // namespace Trigon::core
