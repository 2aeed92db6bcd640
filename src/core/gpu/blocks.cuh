// Small dense blocks, held in registers.
#pragma once

#include <cstddef>

#include "gpu/lanes.cuh"
#include "gpu/waiting.cuh"

namespace Trigon::core {

/// Rows by Columns, row after row. Value-initialize it for zeros.
template <class T, int Rows, int Columns = Rows>
struct Block {
  static constexpr int size = Rows * Columns;
  T values[size];

  TRIGON_HOST_DEVICE T& operator()(int row, int column) { return values[row * Columns + column]; }
  TRIGON_HOST_DEVICE const T& operator()(int row, int column) const { return values[row * Columns + column]; }

  /// The block whose k-th value is value(k).
  template <class Value>
  static TRIGON_HOST_DEVICE Block from(const Value& value) {
    Block block;
#pragma unroll
    for (int k = 0; k < size; ++k) block.values[k] = static_cast<T>(value(k));
    return block;
  }

  /// From rows that are `stride` apart.
  static TRIGON_HOST_DEVICE Block read(const T* first, int stride) {
    return from([&](int k) { return first[k / Columns * stride + k % Columns]; });
  }

  /// The index-th of an array of blocks.
  static TRIGON_HOST_DEVICE Block at(const T* array, std::size_t index) { return read(array + index * size, Columns); }

  TRIGON_HOST_DEVICE void storeAt(T* array, std::size_t index) const {
#pragma unroll
    for (int k = 0; k < size; ++k) array[index * size + k] = values[k];
  }

  /// Stores the block for rows that may be waiting for it.
  TRIGON_HOST_DEVICE void publishAt(T* array, std::size_t index) const {
#ifdef __CUDA_ARCH__
#pragma unroll
    for (int k = 0; k < size; ++k) publish(array + index * size + k, values[k]);
#else
    storeAt(array, index);
#endif
  }

  template <class Other>
  TRIGON_HOST_DEVICE Block<Other, Rows, Columns> as() const {
    return Block<Other, Rows, Columns>::from([&](int k) { return values[k]; });
  }

  TRIGON_HOST_DEVICE Block<T, Columns, Rows> adjoint() const {
    return Block<T, Columns, Rows>::from([&](int k) { return conjugate((*this)(k % Rows, k / Rows)); });
  }

  /// this += a b
  template <int Inner>
  TRIGON_HOST_DEVICE void addProduct(const Block<T, Rows, Inner>& a, const Block<T, Inner, Columns>& b) {
#pragma unroll
    for (int k = 0; k < size * Inner; ++k) {
      const int target = k % size;
      values[target] += a(target / Columns, k / size) * b(k / size, target % Columns);
    }
  }

  TRIGON_HOST_DEVICE Block operator+(const Block& other) const {
    return from([&](int k) { return values[k] + other.values[k]; });
  }
  TRIGON_HOST_DEVICE Block operator-(const Block& other) const {
    return from([&](int k) { return values[k] - other.values[k]; });
  }
  template <class Real, class = std::enable_if_t<std::is_floating_point_v<Real>>>
  TRIGON_HOST_DEVICE Block operator*(Real factor) const {
    return from([&](int k) { return values[k] * factor; });
  }
  template <int Width>
  TRIGON_HOST_DEVICE Block<T, Rows, Width> operator*(const Block<T, Columns, Width>& other) const {
    Block<T, Rows, Width> product{};
    product.addProduct(*this, other);
    return product;
  }

  /// Replaces the block by its sum over the lanes.
  TRIGON_HOST_DEVICE void sumOver([[maybe_unused]] const Lanes& lanes) {
#ifdef __CUDA_ARCH__
    for (int distance = 1; distance < lanes.count; distance *= 2) {
#pragma unroll
      for (int k = 0; k < size; ++k) values[k] += lanes.across(values[k], distance);
    }
#endif
  }
};

/// The unknowns of one node.
template <class T, int Rows>
using Segment = Block<T, Rows, 1>;

}  // namespace Trigon::core
