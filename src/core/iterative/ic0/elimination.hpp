// The numerical factorization: A is close to R^H R for a block upper triangular R with A's own pattern.
#pragma once

#include "iterative/triangular/schedule.hpp"
#include "runtime/type_map.hpp"

namespace Trigon::core {

/// R, and from it the form that sweeps use: (I + U)^H D (I + U). All in the schedule's numbering.
template <class T>
class Elimination {
 public:
  explicit Elimination(const Schedule& schedule);

  /// Factors A + shift diag(A) from the values of the schedule's pattern. A failed pivot spreads NaN, never a hang.
  void run(const T* values, double shift);

  /// Writes U^H and U by slot, as exact adjoints of each other. Sets *overflow if an entry does not fit Stored.
  template <class Stored>
  void pack(Stored* lower, Stored* upper, int* overflow) const;

  const RealOf<T>* pivots() const { return pivots_.data(); }
  /// The blocks of D^-1.
  const T* inverseDiagonal() const { return inverseDiagonal_.data(); }
  std::int64_t bytes() const;

 private:
  const Schedule& schedule_;
  Array<T> offDiagonal_;   ///< R's block for each link
  Array<T> inverseRoots_;  ///< the inverses of R's diagonal blocks
  Array<T> inverseDiagonal_;
  Array<RealOf<T>> pivots_;
};

}  // namespace Trigon::core
