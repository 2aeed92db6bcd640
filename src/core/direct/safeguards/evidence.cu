#include "algebra/reduce.cuh"
#include "direct/safeguards/evidence.hpp"
#include "direct/safeguards/tuning.hpp"

namespace Trigon::core {
namespace {

enum Total { fromFailureToEnd, inversePivot, inverseSize, response };

/// Leaves the real and the imaginary part from `response` on.
template <class T>
void sumCorners(Totals& totals, const Pivots<T>& pivots) {
  reduce<2>(
      totals, pivots.cornerCount,
      TRIGON_LAMBDA(std::int64_t k, Sums<2> & sums) {
        const T corner = pivots.base[pivots.corners[k]];
        sums = sums - Sums<2>{{realPart(corner), imaginaryPart(corner)}};
      },
      response);
}

}  // namespace

template <class T>
double borderResponse(Totals& totals, const Pivots<T>& pivots) {
  sumCorners(totals, pivots);
  const auto found = totals.read();
  return std::hypot(found[response], found[response + 1]);
}

template <class T>
Evidence examine(Totals& totals, const PreparedMatrix<T>& matrix, const Pivots<T>& pivots) {
  const Executor& executor = matrix.executor();
  const int rows = matrix.pattern().rows;
  const RealOf<T>* scales = matrix.scales();
  reduce<3, Largest>(
      totals, rows, TRIGON_LAMBDA(std::int64_t i, Maxima<3> & largest) {
        const double scale = scales[pivots.order[i]];
        const double ratio = pivots.values[i] * scale * scale;
        if (!(ratio > 0 && ratio < HUGE_VAL)) return largest.values[fromFailureToEnd] += static_cast<double>(rows - i);
        largest.values[inversePivot] += 1 / ratio;
        if (pivots.inverseSizes != nullptr) largest.values[inverseSize] += pivots.inverseSizes[i] / scale;
      });
  sumCorners(totals, pivots);
  const auto found = totals.read();

  Evidence evidence;
  if (found[fromFailureToEnd] > 0) {
    const int position = rows - static_cast<int>(found[fromFailureToEnd]);
    evidence.failedRow = executor.read(pivots.order + position);
    const double scale = executor.read(scales + evidence.failedRow);
    evidence.failedRatio = executor.read(pivots.values + position) * scale * scale;
  }
  evidence.response = (Largest(found[response]) + found[inversePivot]).value;
  evidence.largeInverses = !(found[inverseSize] <= tuning::harmlessGrowth);
  return evidence;
}

#define INSTANTIATE(T)                                       \
  template double borderResponse(Totals&, const Pivots<T>&); \
  template Evidence examine(Totals&, const PreparedMatrix<T>&, const Pivots<T>&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
