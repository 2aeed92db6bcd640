// What an elimination with pivoting leaves to be judged.
#pragma once

#include "algebra/totals.hpp"
#include "direct/numeric.hpp"
#include "direct/pivoting/tuning.hpp"

namespace Trigon::core {

/// A bound on what one pivot added to any entry of the balanced matrix, or would have added if it had not been
/// replaced.
template <class Real>
TRIGON_HOST_DEVICE double growthOf(Real pivot, const PivotRecord& record, bool twoSided) {
  const double sizes[2] = {record.size(0), record.size(twoSided ? 1 : 0)};
  if (pivot != 0)
    return isFinite(pivot) ? ::fmax(sizes[0], double{tuning::largeEntry}) * ::fmax(sizes[1], double{tuning::largeEntry})
                           : HUGE_VAL;
  if (record.found > tuning::nullPivot<Real>) return sizes[0] * sizes[1] / record.found;
  return sizes[0] == 0 && sizes[1] == 0 ? 0 : HUGE_VAL;
}

struct PivotSummary {
  double growth = 0;
  int negative = 0, replaced = 0;  ///< pivots
  double response = 0;             ///< the modulus of the border's g^H A^-1 h
};

/// Waits for the device.
template <class T>
PivotSummary summarize(Totals& totals, const Pivots<T>& pivots, const Array<PivotRecord>& records, bool twoSided);

}  // namespace Trigon::core
