// What both IC0 engines do when a pivot fails, which can happen on a positive definite matrix.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/engine.hpp"

namespace Trigon::core {

/// The rows "Shift" and "Shift on breakdown".
std::vector<OptionSpec> shiftOptions();

class ShiftPolicy {
 public:
  explicit ShiftPolicy(const Options& options);

  /// Calls attempt(shift), which factors A + shift diag(A) and returns its first bad pivot, with growing shifts until
  /// there is none. Returns that shift.
  template <class T>
  double factor(const HermitianMatrix<T>& matrix, const std::function<std::optional<Failure>(double)>& attempt) const;

 private:
  double first_;
  bool retry_;
};

}  // namespace Trigon::core
