// Brings the caller's views into an executor's memory, and results back, copying only where it must.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>

#include "Trigon/core/errors.hpp"
#include "runtime/array.hpp"
#include "runtime/type_map.hpp"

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

/// The columns from `first` on, but no more than `most`.
template <class T>
DenseView<T> someColumns(DenseView<T> view, int first, int most) {
  return {view.data + first * view.stride, view.rows, std::min(most, view.columns - first), view.stride, view.memory};
}

/// Vectors that kernels can use: the caller's own, or room for them in `buffer`, with their values if `withValues`.
template <class T>
DenseView<T> stageVectors(const Executor& executor, DenseView<T> view, Array<std::remove_const_t<T>>& buffer,
                          bool withValues = true) {
  if (usableInPlace<T>(executor, view.data, view.memory)) return view;
  const auto staged = vectorsIn(executor, buffer, view.rows, view.columns);
  if (withValues) copyColumns(executor, staged, view);
  return {staged.data, staged.rows, staged.columns, staged.stride, staged.memory};
}

/// Returns a result to the caller, unless stageVectors() gave the caller's own vectors.
template <class T>
void unstageVectors(const Executor& executor, DenseView<T> view, DenseView<T> staged) {
  if (staged.data != view.data) copyColumns(executor, view, staged);
}

template <class Scalar>
void checkVectors(const char* name, DenseView<Scalar> view, int rows, int columns) {
  if (view.rows != rows || view.columns != columns || columns < 0) {
    throw InvalidArgument(std::string(name) + " is " + std::to_string(view.rows) + " by " +
                          std::to_string(view.columns) + ", but should be " + std::to_string(rows) + " by " +
                          std::to_string(std::max(columns, 0)) + ".");
  }
  if (rows == 0 || columns == 0) return;
  if (view.data == nullptr) throw InvalidArgument(std::string(name) + " is null.");
  if (columns > 1 && view.stride < rows) throw InvalidArgument(std::string(name) + " has a stride below its length.");
}

template <class T>
bool overlapInPart(DenseView<const T> a, DenseView<const T> b) {
  const auto end = [](DenseView<const T> view) { return view.data + (view.columns - 1) * view.stride + view.rows; };
  const bool same = a.data == b.data && (a.stride == b.stride || a.columns == 1);
  return !same && std::less<>()(a.data, end(b)) && std::less<>()(b.data, end(a));
}

/// The caller's vectors as kernel scalars.
template <class Scalar>
auto asKernelView(DenseView<Scalar> view) {
  using Kernel = KernelOf<std::remove_const_t<Scalar>>;
  using T = std::conditional_t<std::is_const_v<Scalar>, const Kernel, Kernel>;
  return DenseView<T>{reinterpret_cast<T*>(view.data), view.rows, view.columns, view.stride, view.memory};
}

template <class Scalar>
NearNullSpace<KernelOf<Scalar>> asKernelView(const NearNullSpace<Scalar>& given) {
  return {asKernelView(given.vectors), given.coordinates};
}

}  // namespace Trigon::core
