// Between double and single precision. Nothing here waits for the device.
#pragma once

#include "runtime/executor.hpp"
#include "runtime/type_map.hpp"

namespace Trigon::core {

template <class From, class To>
void convert(const Executor& executor, const From* from, To* to, std::int64_t count);

/// Scales each column by a power of two, so that it keeps to the range of single precision, and notes that.
template <class T>
void roundColumns(const Executor& executor, DenseView<const T> x, DenseView<SingleOf<T>> rounded, int* exponents);
template <class T>
void widenColumns(const Executor& executor, DenseView<const SingleOf<T>> rounded, DenseView<T> x, const int* exponents);

}  // namespace Trigon::core
