// Forward and backward substitution.
#pragma once

#include <initializer_list>

#include "iterative/triangular/schedule.hpp"
#include "runtime/type_map.hpp"

namespace Trigon::core {

/// Solves (I + S) w = diagonal * b for a strict triangle S.
template <class T, class Stored>
struct Sweep {
  Direction direction;
  const Stored* values;  ///< those of S, by slot
  const T* diagonal;     ///< a block for each row, or null for the identity
};

/// Takes b through one or two sweeps to x. Both are in the pattern's numbering, and may be the same. `work` grows as
/// needed. Does not wait for the device.
template <class T, class Stored>
void substitute(const Schedule& schedule, std::initializer_list<Sweep<T, Stored>> sweeps, DenseView<const T> b,
                DenseView<T> x, Array<T>& work);

}  // namespace Trigon::core
