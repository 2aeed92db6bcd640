#include "algebra/reduce.cuh"
#include "direct/pivoting/growth.hpp"

namespace Trigon::core {

template <class T>
PivotSummary summarize(Totals& totals, const Pivots<T>& pivots, const Array<PivotRecord>& records, bool twoSided) {
  const auto rows = static_cast<std::int64_t>(records.size());
  const PivotRecord* all = records.data();
  reduce<1, Largest>(
      totals, rows, TRIGON_LAMBDA(std::int64_t i, Maxima<1> & largest) {
        largest.values[0] += growthOf(pivots.values[i], all[i], twoSided);
      });
  reduce<4>(
      totals, rows,
      TRIGON_LAMBDA(std::int64_t i, Sums<4> & sums) {
        const T corner = i < pivots.cornerCount ? pivots.base[pivots.corners[i]] : T(0);
        sums = sums + Sums<4>{{pivots.values[i] < 0 ? 1.0 : 0, pivots.values[i] == 0 ? 1.0 : 0, realPart(corner),
                               imaginaryPart(corner)}};
      },
      1);
  const auto found = totals.read();
  return {found[0], static_cast<int>(found[1]), static_cast<int>(found[2]), std::hypot(found[3], found[4])};
}

#define INSTANTIATE(T) template PivotSummary summarize(Totals&, const Pivots<T>&, const Array<PivotRecord>&, bool);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
