#include "direct/safeguards/pivoted.hpp"

#include <algorithm>

#include "direct/safeguards/tuning.hpp"

namespace Trigon::core {

template <class T>
double PivotedSafeguards<T>::error() const {
  return std::clamp(engine_.summary().growth / (tuning::largeEntry * tuning::largeEntry), 1.0, 1 / double{epsilon<T>});
}

template <class T>
double PivotedSafeguards<T>::factorAndJudge() {
  engine_.update();
  spectrum_.loadBorder();
  engine_.factor();
  const double response = engine_.summary().response;
  const bool confirmed =
      engine_.summary().replaced == 0 && spectrum_.confirms(response) && !engine_.limitGrowthFor(1 / response);
  const double least = confirmed ? 1 / response : settle();
  this->setHeld(engine_.nullPivots());

  const PivotSummary& summary = engine_.summary();
  const int zero = summary.replaced + static_cast<int>(springs_.size());
  wasSingular_ = zero > 0;
  if (matrix_.form() == Form::hermitian) {
    const bool certain = least > tuning::closeCall<T> * error() || (zero == 0 && this->refinement_.contracts());
    statistics_.inertia = Inertia{this->rows_ - summary.negative - zero, summary.negative, zero, certain};
  }
  return least;
}

template <class T>
double PivotedSafeguards<T>::settle() {
  for (;; engine_.factor()) {
    const int replaced = engine_.summary().replaced;
    double least = replaced > 0 && !fixes_ ? 0 : search(0);
    const bool clear = least > tuning::nullEigenvalue<T>;
    // A poor scaling can pass for a singular matrix.
    if ((replaced > 0 || !clear) && !wasSingular_ && springs_.empty() && engine_.scaleAnew()) continue;
    if (engine_.limitGrowthFor(clear ? least : 0)) continue;
    if (clear) {
      if (replaced == 0 && springs_.empty()) spectrum_.keepProbe(least, error());
      return least;
    }
    if (!fixes_)
      this->refuseSingular(replaced > 0 ? engine_.nullPivots().front().second : spectrum_.peakRows(1).front());

    int found = 1;
    while (found < tuning::mostModes && search(found) <= tuning::nullEigenvalue<T>) ++found;
    if (!this->addSprings(spectrum_.peakRows(found))) {
      // The left and the right vector have no large row in common, so no spring can help. The solves will tell.
      springs_.clear();
      matrix_.raiseDiagonal(0, nullptr);
      engine_.factor();
      return least > 0 ? least : 0;
    }
    matrix_.raiseDiagonal(0, this->springMarks());
  }
}

#define INSTANTIATE(T) template class PivotedSafeguards<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
