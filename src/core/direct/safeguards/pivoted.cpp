#include "direct/safeguards/pivoted.hpp"

#include <algorithm>

#include "direct/safeguards/tuning.hpp"

namespace Trigon::core {

template <class T>
double PivotedSafeguards<T>::error() const {
  return std::clamp(engine_.summary().growth / (tuning::largeEntry * tuning::largeEntry), 1.0, 1 / double{epsilon<T>});
}

// A tile's inverse and the entries that it multiplies may both be large, so the errors can grow twice over.
template <class T>
bool PivotedSafeguards<T>::keepsSigns(double least) {
  return least > tuning::closeCall<T> * error() * error() || (nullity() == 0 && this->refinement_.contracts());
}

template <class T>
double PivotedSafeguards<T>::factorAndJudge() {
  engine_.update();
  spectrum_.loadBorder();
  engine_.factor();
  const double response = engine_.summary().response;
  const bool confirmed =
      engine_.summary().replaced == 0 && spectrum_.confirms(response) && !engine_.limitGrowthFor(1 / response);
  double least = confirmed ? 1 / response : settle();
  const bool hermitian = matrix_.form() == Form::hermitian;
  bool certain = hermitian && keepsSigns(least);
  if (hermitian && !certain && engine_.limitGrowthFor(0)) {
    engine_.factor();
    certain = keepsSigns(least = settle());
  }
  this->setHeld(engine_.nullPivots());

  const int negative = engine_.summary().negative;
  wasSingular_ = nullity() > 0;
  wasClose_ = least < tuning::closeCall<T>;
  if (hermitian) statistics_.inertia = Inertia{this->rows_ - negative - nullity(), negative, nullity(), certain};
  return least;
}

template <class T>
double PivotedSafeguards<T>::settle() {
  for (;; engine_.factor()) {
    const int replaced = engine_.summary().replaced;
    double least = replaced > 0 && !fixes_ ? 0 : search(0);
    const bool clear = least > tuning::nullEigenvalue<T>;
    // A poor scaling can pass for a singular matrix, or for one that is nearly so.
    const bool suspect = clear && replaced == 0 ? least < tuning::closeCall<T> && !wasClose_ : !wasSingular_;
    if (suspect && springs_.empty() && engine_.scaleAnew()) continue;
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
