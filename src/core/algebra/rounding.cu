#include "algebra/rounding.hpp"
#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"

namespace Trigon::core {
namespace {

/// Exponents are kept above zero, and their powers finite.
constexpr int bias = 1000;

}  // namespace

template <class From, class To>
void convert(const Executor& executor, const From* from, To* to, std::int64_t count) {
  forEach(
      executor, count, TRIGON_LAMBDA(std::int64_t k) { to[k] = To(from[k]); });
}

template <class T>
void roundColumns(const Executor& executor, DenseView<const T> x, DenseView<SingleOf<T>> rounded, int* exponents) {
  const std::int64_t count = std::int64_t{x.rows} * x.columns;
  executor.fillBytes(exponents, 0, x.columns * sizeof(int));
  forEach(
      executor, count, TRIGON_LAMBDA(std::int64_t k) {
        const std::int64_t c = k / x.rows;
        const double size = magnitude(x.data[c * x.stride + k % x.rows]);
        const int exponent = size > 0 && size < HUGE_VAL ? ::ilogb(size) + bias : 0;
        raiseTo(exponents[c], exponent);
      });
  forEach(
      executor, count, TRIGON_LAMBDA(std::int64_t k) {
        const std::int64_t c = k / x.rows;
        rounded.data[c * rounded.stride + k % x.rows] =
            SingleOf<T>(x.data[c * x.stride + k % x.rows] * ::ldexp(1.0, bias - exponents[c]));
      });
}

template <class T>
void widenColumns(const Executor& executor, DenseView<const SingleOf<T>> rounded, DenseView<T> x,
                  const int* exponents) {
  forEach(
      executor, std::int64_t{x.rows} * x.columns, TRIGON_LAMBDA(std::int64_t k) {
        const std::int64_t c = k / x.rows;
        x.data[c * x.stride + k % x.rows] =
            T(rounded.data[c * rounded.stride + k % x.rows]) * ::ldexp(1.0, exponents[c] - bias);
      });
}

template void convert(const Executor&, const float*, double*, std::int64_t);
#define INSTANTIATE(T)                                                                           \
  template void convert(const Executor&, const T*, SingleOf<T>*, std::int64_t);                  \
  template void roundColumns(const Executor&, DenseView<const T>, DenseView<SingleOf<T>>, int*); \
  template void widenColumns(const Executor&, DenseView<const SingleOf<T>>, DenseView<T>, const int*);
INSTANTIATE(double)
INSTANTIATE(Complex<double>)

}  // namespace Trigon::core
