#include "algebra/reduce.cuh"
#include "direct/safeguards/evidence.hpp"

namespace Trigon::core {
namespace {

enum Total { fromFailureToEnd, inversePivot, inverseSize, findings, borderResponse };

}  // namespace

template <class T>
Evidence examine(Totals& totals, const PreparedMatrix<T>& matrix, const Pivots<T>& pivots) {
  const Executor& executor = matrix.executor();
  const int rows = matrix.pattern().rows;
  const RealOf<T>* scales = matrix.scales();
  const auto checks = matrix.fault().reporter();
  reduce<4, Largest>(
      totals, rows, TRIGON_LAMBDA(std::int64_t i, Maxima<4> & largest) {
        if (i == 0) largest.values[findings] += checks.any() ? 1 : 0;
        const double scale = scales[pivots.order[i]];
        const double ratio = pivots.values[i] * scale * scale;
        if (!(ratio > 0 && ratio < HUGE_VAL)) return largest.values[fromFailureToEnd] += static_cast<double>(rows - i);
        largest.values[inversePivot] += 1 / ratio;
        if (pivots.inverseSizes != nullptr) largest.values[inverseSize] += pivots.inverseSizes[i] / scale;
      });
  reduce<1>(
      totals, pivots.cornerCount,
      TRIGON_LAMBDA(std::int64_t k, Sums<1> & sums) { sums.values[0] -= realPart(pivots.base[pivots.corners[k]]); },
      borderResponse);
  const auto found = totals.read();

  Evidence evidence;
  evidence.unchecked = found[findings] > 0;
  if (found[fromFailureToEnd] > 0) {
    const int position = rows - static_cast<int>(found[fromFailureToEnd]);
    evidence.failedRow = executor.read(pivots.order + position);
    const double scale = executor.read(scales + evidence.failedRow);
    evidence.failedRatio = executor.read(pivots.values + position) * scale * scale;
  }
  evidence.response = (Largest(found[borderResponse]) + found[inversePivot]).value;
  evidence.growth = found[inverseSize];
  return evidence;
}

#define INSTANTIATE(T) template Evidence examine(Totals&, const PreparedMatrix<T>&, const Pivots<T>&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
