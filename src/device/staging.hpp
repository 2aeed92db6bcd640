// Brings the caller's views into an executor's memory, and results back, copying only where it must.
#pragma once

#include <cstdint>

#include "device/array.hpp"
#include "device/type_map.hpp"

namespace Trigon::core {

/// Whether kernels can work on the caller's data where it lies. std::complex is less aligned than a kernel scalar.
template <class T>
bool usableInPlace(const Executor& executor, const void* data, Memory memory) {
  return memory == executor.memory() && reinterpret_cast<std::uintptr_t>(data) % alignof(T) == 0;
}

/// The caller's array itself, or a copy of it in `buffer`.
template <class T>
const T* stageIn(const Executor& executor, const void* data, std::size_t size, Memory memory, Array<T>& buffer) {
  if (usableInPlace<T>(executor, data, memory)) return static_cast<const T*>(data);
  executor.copy(buffer.reserve(executor, size), executor.memory(), data, memory, size * sizeof(T));
  return buffer.data();
}

/// Copies between views of one shape, each in either memory.
template <class To, class From>
void copyColumns(const Executor& executor, DenseView<To> to, DenseView<From> from) {
  static_assert(sizeof(To) == sizeof(From));
  const bool contiguous = to.stride == to.rows && from.stride == from.rows;
  const std::size_t bytes = sizeof(To) * to.rows * (contiguous ? to.columns : 1);
  for (int c = 0; c < (contiguous ? 1 : to.columns); ++c) {
    executor.copy(to.data + c * to.stride, to.memory, from.data + c * from.stride, from.memory, bytes);
  }
}

/// Vectors without gaps in `buffer`, which grows to hold them.
template <class T>
DenseView<T> vectorsIn(const Executor& executor, Array<T>& buffer, int rows, int columns) {
  return {buffer.reserve(executor, static_cast<std::size_t>(rows) * columns), rows, columns, rows, executor.memory()};
}

/// The caller's vectors as kernel scalars.
template <class Scalar>
auto asKernelView(DenseView<Scalar> view) {
  using Kernel = KernelOf<std::remove_const_t<Scalar>>;
  using T = std::conditional_t<std::is_const_v<Scalar>, const Kernel, Kernel>;
  return DenseView<T>{reinterpret_cast<T*>(view.data), view.rows, view.columns, view.stride, view.memory};
}

}  // namespace Trigon::core
