// The size of an incomplete factor, for the statistics of both IC0 engines.
#pragma once

#include "Trigon/core/factorization.hpp"
#include "runtime/array.hpp"

namespace Trigon::core {

/// `offsets` are those of the upper triangle, in blocks, with or without the diagonal ones. Waits for the device.
void countFactor(const Executor& executor, const Array<int>& offsets, int blockSize, bool withDiagonal,
                 Statistics& statistics);

}  // namespace Trigon::core
