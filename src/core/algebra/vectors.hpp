// Operations on vectors in an executor's memory.
#pragma once

#include "algebra/totals.hpp"
#include "runtime/type_map.hpp"

namespace Trigon::core {

/// What z becomes, given x, y and a constant c.
enum class Formula {
  constant,         ///< c
  copy,             ///< x
  scaled,           ///< c x
  shifted,          ///< x + c
  axpy,             ///< c x + y
  sum,              ///< x + y
  difference,       ///< x - y
  product,          ///< x y
  quotient,         ///< x / y
  reciprocal,       ///< 1 / x
  squareRoot,       ///< sqrt(x)
  conjugate,        ///< conj(x)
  exponentialDecay  ///< exp(-c x)
};

/// An operand that the formula does not use is an empty view. Does not wait for the device.
template <class T>
void evaluate(const Executor& executor, Formula formula, T c, DenseView<const T> x, DenseView<const T> y,
              DenseView<T> z);

/// z(i, :) = factor scales(i)^power x(i, :), for a power from -2 to 2. Does not wait for the device.
template <class T>
void scaleRows(const Executor& executor, const RealOf<T>* scales, int power, double factor, DenseView<const T> x,
               DenseView<T> z);

/// Real values between -1 and 1 that look random, and are the same for one seed. Does not wait for the device.
template <class T>
void fillWithNoise(const Executor& executor, int seed, DenseView<T> x);

/// One vector in the executor's memory.
template <class T>
DenseView<T> vectorAt(const Executor& executor, T* data, int rows) {
  return {data, rows, 1, rows, executor.memory()};
}

/// Waits for the device, as does sumOfSquares().
template <class T>
T dot(Totals& totals, DenseView<const T> x, DenseView<const T> y, bool conjugated);

/// Squares of tiny, ordinary and huge numbers, each class with a scale of its own (Blue's method). Those of several
/// vectors can be added class by class.
struct SumOfSquares {
  // Squares of numbers between these bounds, and sums of 2^63 of them, stay normal.
  static constexpr double tinyBelow = 0x1p-480;
  static constexpr double hugeAbove = 0x1p480;
  static constexpr double rescale = 0x1p600;

  std::array<double, 3> parts;

  double root() const;
};

template <class T>
SumOfSquares sumOfSquares(Totals& totals, DenseView<const T> x);

}  // namespace Trigon::core
