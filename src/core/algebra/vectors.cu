#include "algebra/vectors.hpp"

#include <cmath>

#include "algebra/reduce.cuh"
#include "runtime/for_each.cuh"
#include "runtime/hash.hpp"

namespace Trigon::core {
namespace {

template <class T>
std::int64_t sizeOf(DenseView<T> view) {
  return std::int64_t{view.rows} * view.columns;
}

/// The k-th entry, counted column after column.
template <class T>
TRIGON_HOST_DEVICE T& entry(const DenseView<T>& view, std::int64_t k) {
  return view.data[view.columns == 1 ? k : k / view.rows * view.stride + k % view.rows];
}

template <class T>
TRIGON_HOST_DEVICE T apply(Formula formula, T c, T x, T y) {
  switch (formula) {
    case Formula::constant: return c;
    case Formula::copy: return x;
    case Formula::scaled: return c * x;
    case Formula::shifted: return x + c;
    case Formula::axpy: return c * x + y;
    case Formula::sum: return x + y;
    case Formula::difference: return x - y;
    case Formula::product: return x * y;
    case Formula::quotient: return x / y;
    case Formula::reciprocal: return T(1) / x;
    case Formula::squareRoot: return cuda::std::sqrt(x);
    case Formula::conjugate: return conjugate(x);
    case Formula::exponentialDecay: return cuda::std::exp(-c * x);
  }
  return x;
}

}  // namespace

template <class T>
void evaluate(const Executor& executor, Formula formula, T c, DenseView<const T> x, DenseView<const T> y,
              DenseView<T> z) {
  forEach(
      executor, sizeOf(z), TRIGON_LAMBDA(std::int64_t k) {
        entry(z, k) = apply(formula, c, x.data != nullptr ? entry(x, k) : T(0), y.data != nullptr ? entry(y, k) : T(0));
      });
}

template <class T>
void scaleRows(const Executor& executor, const RealOf<T>* scales, int power, double factor, DenseView<const T> x,
               DenseView<T> z) {
  forEach(
      executor, sizeOf(z), TRIGON_LAMBDA(std::int64_t k) {
        const RealOf<T> scale = scales[z.columns == 1 ? k : k % z.rows];
        T value = entry(x, k) * static_cast<RealOf<T>>(factor);
        for (int p = 0; p < power; ++p) value *= scale;
        for (int p = 0; p > power; --p) value /= scale;
        entry(z, k) = value;
      });
}

template <class T>
void fillWithNoise(const Executor& executor, int seed, DenseView<T> x) {
  forEach(
      executor, sizeOf(x), TRIGON_LAMBDA(std::int64_t k) {
        const std::uint32_t bits = scramble(scramble(static_cast<std::uint32_t>(k)) ^ scramble(~seed));
        entry(x, k) = T(static_cast<RealOf<T>>(bits * 0x1p-31 - 1));
      });
}

template <class T>
T dot(Totals& totals, DenseView<const T> x, DenseView<const T> y, bool conjugated) {
  reduce<2>(
      totals, sizeOf(x), TRIGON_LAMBDA(std::int64_t k, Sums<2> & sums) {
        const T a = conjugated ? entry(x, k) : conjugate(entry(x, k));
        const T b = entry(y, k);
        sums.values[0] += realDot(a, b);
        sums.values[1] += double{realPart(a)} * imaginaryPart(b) - double{imaginaryPart(a)} * realPart(b);
      });
  const auto sums = totals.read();
  if constexpr (isComplex<T>) {
    return T(Complex<double>(sums[0], sums[1]));
  } else {
    return static_cast<T>(sums[0]);
  }
}

template <class T>
SumOfSquares sumOfSquares(Totals& totals, DenseView<const T> x) {
  reduce<3>(
      totals, sizeOf(x), TRIGON_LAMBDA(std::int64_t k, Sums<3> & sums) { addSquares(sums, 0, entry(x, k)); });
  const auto sums = totals.read();
  return {{sums[0], sums[1], sums[2]}};
}

double SumOfSquares::root() const {
  return std::hypot(std::hypot(std::sqrt(parts[0]) / rescale, std::sqrt(parts[1])), std::sqrt(parts[2]) * rescale);
}

#define INSTANTIATE(T)                                                                                       \
  template void evaluate(const Executor&, Formula, T, DenseView<const T>, DenseView<const T>, DenseView<T>); \
  template void scaleRows(const Executor&, const RealOf<T>*, int, double, DenseView<const T>, DenseView<T>); \
  template void fillWithNoise(const Executor&, int, DenseView<T>);                                           \
  template T dot(Totals&, DenseView<const T>, DenseView<const T>, bool);                                     \
  template SumOfSquares sumOfSquares(Totals&, DenseView<const T>);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
