#include "algebra/reduce.cuh"
#include "direct/pivoting/growth.hpp"

namespace Trigon::core {

template <class Real>
PivotSummary summarize(Totals& totals, const Real* pivots, const Array<PivotRecord>& records, bool twoSided) {
  const auto rows = static_cast<std::int64_t>(records.size());
  const PivotRecord* all = records.data();
  reduce<1, Largest>(
      totals, rows, TRIGON_LAMBDA(std::int64_t i, Maxima<1> & largest) {
        largest.values[0] += growthOf(pivots[i], all[i], twoSided);
      });
  reduce<2>(
      totals, rows,
      TRIGON_LAMBDA(std::int64_t i, Sums<2> & sums) {
        sums = sums + Sums<2>{{pivots[i] < 0 ? 1.0 : 0, pivots[i] == 0 ? 1.0 : 0}};
      },
      1);
  const auto found = totals.read();
  return {found[0], static_cast<int>(found[1]), static_cast<int>(found[2])};
}

template PivotSummary summarize(Totals&, const float*, const Array<PivotRecord>&, bool);
template PivotSummary summarize(Totals&, const double*, const Array<PivotRecord>&, bool);

}  // namespace Trigon::core
