// What both IC0 engines do when a pivot fails, which can happen on a positive definite matrix.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/engine.hpp"

namespace Trigon::core {

/// The rows "Shift" and "Shift on breakdown".
std::vector<OptionSpec> shiftOptions();

/// The row of the first pivot that has no correct digit left, beside its row's diagonal entry. NaN fails. pivots[i] is
/// that of row order[i] unless that is negative, or of row i if `order` is null. Both are in the executor's memory.
/// Waits for the device.
template <class T>
std::optional<int> findBadPivot(const PreparedMatrix<T>& matrix, const RealOf<T>* pivots, const int* order, int count);

class ShiftPolicy {
 public:
  explicit ShiftPolicy(const Options& options);

  /// Calls attempt(shift), which factors A + shift diag(A) and returns its first bad pivot, with growing shifts until
  /// there is none. Returns that shift, with which the next calls start.
  template <class T>
  double factor(const PreparedMatrix<T>& matrix, const std::function<std::optional<int>(double)>& attempt);

 private:
  double first_;
  bool retry_;
  double kept_ = 0;
  int reuses_ = 0;
};

}  // namespace Trigon::core
