// An engine's solve for the matrix as it was given: it undoes the steps that prepared the matrix.
#pragma once

#include "engine/engine.hpp"

namespace Trigon::core {

/// An engine that does one half of a solve has only the steps on that side undone.
enum class Half { both, forward, backward };

/// x = M^-1 b or M^-H b, where M is the given matrix but for its skew part and for what the engine drops. b and x are
/// in the executor's memory, and are the same or do not overlap. Does not wait for the device.
template <class T>
void applyInverse(Engine<T>& engine, const PreparedMatrix<T>& matrix, DenseView<const T> b, DenseView<T> x,
                  bool adjoint, Half half = Half::both);

}  // namespace Trigon::core
