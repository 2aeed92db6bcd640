// What a Cholesky elimination says about its matrix, without a solve.
#pragma once

#include "algebra/totals.hpp"
#include "engine/engine.hpp"

namespace Trigon::core {

struct Evidence {
  int failedRow = -1;      ///< that of the first pivot that is not positive; the rest then means nothing
  double failedRatio = 0;  ///< of that pivot to its diagonal entry
  /// The largest diagonal entry over its pivot, or the border's g^H A^-1 g if that is more. Either grows with the
  /// reciprocal of the least eigenvalue.
  double response = 0;
  double growth = 0;  ///< the largest entry of the inverses of L's diagonal tiles, in balanced units

  bool unchecked = false;  ///< the matrix's checks have findings that nobody has taken yet

  bool failed() const { return failedRow >= 0; }
};

/// Waits for the device.
template <class T>
Evidence examine(Totals& totals, const PreparedMatrix<T>& matrix, const Pivots<T>& pivots);

}  // namespace Trigon::core
