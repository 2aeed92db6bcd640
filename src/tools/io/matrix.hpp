// Matrices and vectors that own their host memory, for programs and tests.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/views.hpp"

namespace Trigon::io {

using Complex = std::complex<double>;

/// The most rows, and the most entries with both triangles counted, that 32-bit offsets hold.
inline constexpr int largestCount = std::numeric_limits<int>::max() - 1;

template <class Scalar>
inline constexpr bool isComplex = !std::is_floating_point_v<Scalar>;

/// A square matrix in compressed rows. Each row is sorted and has no repeats.
template <class Scalar>
struct Matrix {
  int rows = 0;
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<Scalar> values;

  std::int64_t entries() const { return static_cast<std::int64_t>(columns.size()); }
  core::PatternView pattern() const { return {rows, entries(), offsets.data(), columns.data()}; }
  core::CsrView<Scalar> view() const { return {pattern(), values.data()}; }
};

/// Vectors stored one after the other.
template <class Scalar>
struct Vectors {
  int rows = 0;
  int columns = 0;
  std::vector<Scalar> values;

  core::DenseView<const Scalar> view() const { return {values.data(), rows, columns}; }
};

using AnyMatrix = std::variant<Matrix<double>, Matrix<Complex>>;
using AnyVectors = std::variant<Vectors<double>, Vectors<Complex>>;

/// Changes the precision, or makes real values complex. Refuses to drop imaginary parts.
template <class To, class From>
std::vector<To> convert(std::vector<From> values) {
  if constexpr (std::is_same_v<To, From>) {
    return values;
  } else if constexpr (isComplex<From> && !isComplex<To>) {
    throw InvalidArgument("complex values cannot be used as real ones");
  } else {
    return std::vector<To>(values.begin(), values.end());
  }
}

template <class To, class From>
Matrix<To> convert(Matrix<From> a) {
  return {a.rows, std::move(a.offsets), std::move(a.columns), convert<To>(std::move(a.values))};
}

template <class To, class From>
Vectors<To> convert(Vectors<From> x) {
  return {x.rows, x.columns, convert<To>(std::move(x.values))};
}

template <class To, class... Alternatives>
auto convert(std::variant<Alternatives...> any) {
  return std::visit([](auto& held) { return convert<To>(std::move(held)); }, any);
}

}  // namespace Trigon::io
