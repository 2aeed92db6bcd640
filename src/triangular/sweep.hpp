// Forward and backward substitution.
#pragma once

#include <algorithm>

#include "device/type_map.hpp"
#include "triangular/schedule.hpp"

namespace Trigon::core {

template <class T>
using SingleOf = std::conditional_t<isComplex<T>, Complex<float>, float>;

/// The pairs of a scalar to compute with and one to store a triangle in.
// clang-format off
#define TRIGON_FOR_STORED_SCALARS(apply)                                                \
  apply(float, float) apply(double, double) apply(double, float)                        \
  apply(Complex<float>, Complex<float>) apply(Complex<double>, Complex<double>)         \
  apply(Complex<double>, Complex<float>)
// clang-format on

/// A sweep takes so many vectors at once, which bounds its workspace.
inline constexpr int columnsPerSweep = 8;

/// The columns that one sweep takes, starting with `first`.
template <class T>
DenseView<T> sweepColumns(DenseView<T> view, int first) {
  return {view.data + first * view.stride, view.rows, std::min(columnsPerSweep, view.columns - first), view.stride,
          view.memory};
}

/// Solves (I + S) w = diagonal * b for a strict triangle S.
template <class T>
struct Sweep {
  Direction direction;
  const T* diagonal;  ///< a block for each row, or null for the identity
  DenseView<const T> b;
  bool bByNode;  ///< b is in the pattern's numbering, not the schedule's
  /// w, without gaps and in the schedule's numbering. On a GPU it has to be filled with pendingByte.
  T* work;
  DenseView<T> x;  ///< w in the pattern's numbering, unless its data is null. It may be b.
};

/// `values` are those of S, by slot. Does not wait for the device.
template <class T, class Stored>
void run(const Schedule& schedule, const Stored* values, const Sweep<T>& sweep);

/// Room for `count` values of Sweep::work, ready for use.
template <class T>
T* prepareWork(const Executor& executor, Array<T>& buffer, std::size_t count);

}  // namespace Trigon::core
