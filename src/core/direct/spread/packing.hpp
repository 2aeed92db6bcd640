// The loops that prepare what rank 0 and the others exchange. None waits for the device.
#pragma once

#include "direct/numeric.hpp"

namespace Trigon::core {

/// Moves the entries' sources out, and lets them count up from 0 instead.
void detachSources(const Executor& executor, TileEntry* entries, int count, int* sources);
void subtractFrom(const Executor& executor, int* values, int count, int amount);
/// values[i] = i * step
void countUp(const Executor& executor, int* values, int count, int step);
/// For the rows of a front, in place of those of the link in its chain that starts so many pivots in.
void shiftPartners(const Executor& executor, PivotRecord* records, int count, int pivotsBefore);

/// With `mirror`, they are the values of the adjoint.
template <class T>
void gatherValues(const Executor& executor, const int* sources, int count, const T* values, const int* mirror,
                  const T* borderEnd, T* gathered);

/// Brings the rows of x into the given order, each with its columns together, or `back`.
template <class T>
void interleave(const Executor& executor, const int* order, DenseView<T> x, T* rows, bool back);

}  // namespace Trigon::core
