// One row of a residual in twice the working precision, for gatherAndReduce().
#pragma once

#include "algebra/row_product.cuh"

namespace Trigon::core {

/// A sum of products that keeps its own rounding errors (Ogita, Rump and Oishi's Dot2). Floats only need a double.
template <class Real>
struct WideSum {
  double high = 0, low = 0;

  TRIGON_HOST_DEVICE void add(double term) {
    const double sum = high + term;
    if constexpr (sizeof(Real) == sizeof(double)) {
      const double added = sum - high;
      low += (high - (sum - added)) + (term - added);
    }
    high = sum;
  }

  TRIGON_HOST_DEVICE void addProduct(double a, double b) {
    if constexpr (sizeof(Real) == sizeof(double)) {
      const double product = ::fma(a, b, 0.0);  // not a * b, which a compiler may fuse with the sum
      low += ::fma(a, b, -product);
      add(product);
    } else {
      add(a * b);
    }
  }

  TRIGON_HOST_DEVICE void operator+=(const WideSum& other) {
    low += other.low;
    add(other.high);
  }

  TRIGON_HOST_DEVICE Real rounded() const { return static_cast<Real>(high + low); }
};

/// A row of A x, and two sums of |a(i,j)| times a weight, against which its residual is measured.
template <class T>
struct AccurateRow {
  WideSum<RealOf<T>> parts[isComplex<T> ? 2 : 1];
  double sizes[2] = {};

  TRIGON_HOST_DEVICE void add(T a, T x, double firstWeight = 0, double secondWeight = 0) {
    parts[0].addProduct(realPart(a), realPart(x));
    if constexpr (isComplex<T>) {
      parts[0].addProduct(-a.imag(), x.imag());
      parts[1].addProduct(a.real(), x.imag());
      parts[1].addProduct(a.imag(), x.real());
    }
    sizes[0] += magnitude(a) * firstWeight;
    sizes[1] += magnitude(a) * secondWeight;
  }

  TRIGON_HOST_DEVICE void operator+=(const AccurateRow& other) {
    parts[0] += other.parts[0];
    if constexpr (isComplex<T>) parts[1] += other.parts[1];
    sizes[0] += other.sizes[0];
    sizes[1] += other.sizes[1];
  }

  /// b - A x, rounded once.
  TRIGON_HOST_DEVICE T residual(T b) const {
    AccurateRow all = *this;
    all.parts[0].add(-realPart(b));
    if constexpr (isComplex<T>) {
      all.parts[1].add(-b.imag());
      return {-all.parts[0].rounded(), -all.parts[1].rounded()};
    } else {
      return -all.parts[0].rounded();
    }
  }
};

/// Its first size is that row of |A| |x|.
template <class T>
struct AccurateProduct {
  SparseRows<T> a;
  const T* x;

  TRIGON_HOST_DEVICE AccurateRow<T> operator()(std::int64_t row, const Lanes& lanes) const {
    const std::int64_t end = a.offsets[static_cast<int>(row) + 1];
    AccurateRow<T> sum;
    for (std::int64_t k = a.offsets[static_cast<int>(row)] + lanes.index; k < end; k += lanes.count) {
      const T operand = x[a.columns[k]];
      sum.add(a.values[k], operand, magnitude(operand));
    }
    return sum;
  }
};

/// Sums x^H A x and x^H D x, where D is 1 / scales^2, for x over `length`.
template <class T>
struct RayleighTerms {
  const T* x;
  const RealOf<T>* scales;
  double length = 1;

  TRIGON_HOST_DEVICE void operator()(std::int64_t i, const AccurateRow<T>& row, Sums<2>& sums) const {
    const T unit = x[i] / static_cast<RealOf<T>>(length);
    sums = sums + Sums<2>{{-realDot(unit, row.residual(T(0))) / length, realDot(unit / scales[i], unit / scales[i])}};
  }
};

}  // namespace Trigon::core
