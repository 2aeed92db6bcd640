#include "algebra/accurate_row.cuh"
#include "direct/safeguards/residuals.hpp"
#include "direct/safeguards/tuning.hpp"

namespace Trigon::core {
namespace {

enum Norm { scaledR, scaledA, scaledX, scaledB, scaledHeldR, rOverRow, plainX, plainB, norms };

template <class T>
struct RowOfOperator {
  SparseRows<T> a;
  const int* mirror;
  bool adjoint;
  const RealOf<T>* scales;
  const T* x;

  TRIGON_HOST_DEVICE AccurateRow<T> operator()(std::int64_t row, const Lanes& lanes) const {
    const std::int64_t end = a.offsets[static_cast<int>(row) + 1];
    AccurateRow<T> sum;
    for (std::int64_t k = a.offsets[static_cast<int>(row)] + lanes.index; k < end; k += lanes.count) {
      const int column = a.columns[k];
      sum.add(adjoint ? conjugate(a.values[mirror[k]]) : a.values[k], x[column], 1, scales[column]);
    }
    return sum;
  }
};

template <class T>
struct Measure {
  const RealOf<T>*scales, *columnScales;
  const char* held;
  const T* b;
  const T* x;
  T* r;

  TRIGON_HOST_DEVICE void operator()(std::int64_t i, const AccurateRow<T>& row, Maxima<norms>& largest) const {
    const double scale = scales[i];
    const T given = b != nullptr ? b[i] : T(0);
    const T residual = row.residual(given);
    const bool leftOut = held != nullptr && held[i] != 0;
    r[i] = leftOut ? T(0) : residual;
    const double size = magnitude(residual);
    largest = largest + Maxima<norms>{{leftOut ? 0 : size * scale, row.sizes[1] * scale,
                                       magnitude(x[i]) / double{columnScales[i]}, magnitude(given) * scale,
                                       leftOut ? size * scale : 0, leftOut ? 0 : size / row.sizes[0],
                                       double{magnitude(x[i])}, double{magnitude(given)}}};
  }
};

double quotient(double residual, double size) {
  if (residual == 0) return 0;
  return std::isnan(residual / size) ? HUGE_VAL : residual / size;
}

}  // namespace

template <class T>
void Residuals<T>::compute(DenseView<const T> b, DenseView<const T> x, DenseView<T> r) const {
  static_assert(mostColumns * norms <= Totals::mostResults);
  const Pattern& pattern = matrix.given().pattern();
  const SparseRows<T> a = rowsOf(pattern, matrix.given().values());
  for (int c = 0; c < x.columns; ++c) {
    const T* column = x.data + c * x.stride;
    gatherAndReduce<norms, Largest>(
        totals, a.rows, RowProduct<T>{a}.logLanes(),
        RowOfOperator<T>{a, pattern.mirror.data(), adjoint, columnUnits(), column},
        Measure<T>{rowUnits(), columnUnits(), held, b.data != nullptr ? b.data + c * b.stride : nullptr, column,
                   r.data + c * r.stride},
        c * norms);
  }
}

template <class T>
std::vector<BackwardError> Residuals<T>::errors(int columns) const {
  const auto all = totals.read();
  std::vector<BackwardError> result(columns);
  for (int c = 0; c < columns; ++c) {
    const double* norm = all.data() + c * norms;
    if (!std::isfinite(norm[plainB])) continue;
    // A held row collects the rounding errors of all rows, weighted by its null vector, and those that the caller made.
    const double product = norm[scaledA] * norm[scaledX];
    const double weight = std::sqrt(matrix.pattern().rows + 1 / tuning::leastHeldShare);
    const double allowed = std::max(16 * epsilon<T> * weight * product, std::sqrt(epsilon<T>) * norm[scaledB]);
    result[c] = {quotient(norm[scaledR], product + norm[scaledB]), quotient(norm[rOverRow], norm[plainX]),
                 !(norm[scaledHeldR] > allowed)};
  }
  return result;
}

#define INSTANTIATE(T) template struct Residuals<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
