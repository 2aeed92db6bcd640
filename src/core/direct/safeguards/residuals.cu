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
  DenseView<const T> all;

  TRIGON_HOST_DEVICE AccurateRow<T> operator()(std::int64_t row, const Lanes& lanes) const {
    const T* x = all.data + (row >> 32) * all.stride;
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
  DenseView<const T> b, x;
  DenseView<T> r;

  TRIGON_HOST_DEVICE void operator()(std::int64_t item, const AccurateRow<T>& row, Maxima<norms>& largest) const {
    const auto i = static_cast<int>(item);
    const std::int64_t c = item >> 32;
    const double scale = scales[i];
    const double unknown = magnitude(x.data[c * x.stride + i]);
    const T given = b.data != nullptr ? b.data[c * b.stride + i] : T(0);
    const T residual = row.residual(given);
    const bool leftOut = held != nullptr && held[i] != 0;
    r.data[c * r.stride + i] = leftOut ? T(0) : residual;
    const double size = magnitude(residual);
    largest =
        largest + Maxima<norms>{{leftOut ? 0 : size * scale, row.sizes[1] * scale, unknown / double{columnScales[i]},
                                 magnitude(given) * scale, leftOut ? size * scale : 0,
                                 leftOut ? 0 : size / row.sizes[0], unknown, double{magnitude(given)}}};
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
  gatherAndReduce<norms, Largest>(totals, itemsOf(a, x.columns),
                                  RowOfOperator<T>{a, pattern.mirror.data(), adjoint, columnUnits(), x},
                                  Measure<T>{rowUnits(), columnUnits(), held, b, x, r});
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
                 !(norm[scaledHeldR] > allowed), quotient(norm[scaledHeldR], product + norm[scaledB])};
  }
  return result;
}

#define INSTANTIATE(T) template struct Residuals<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
