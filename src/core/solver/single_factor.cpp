#include "solver/single_factor.hpp"

#include "algebra/rounding.hpp"
#include "direct/safeguards/tuning.hpp"
#include "engine/inverse.hpp"
#include "runtime/staging.hpp"

namespace Trigon::core {

OptionSpec precisionOption() {
  return {"Factor precision",
          std::string("full"),
          {"full", "single"},
          "single factors a double system in half the memory and refines each solve, or goes back to full where that "
          "cannot work."};
}

bool asksForSingleFactor(const Options& options) {
  return isSetTo(options, schurRowsKey, std::vector<int>()) &&
         isSetTo(options, precisionOption().name, std::string("single"));
}

template <class T>
SingleFactor<T>::SingleFactor(const Matrix<T>& given, const AnalyzedPattern& analysis, Statistics& statistics)
    : given_(given),
      executor_(given.executor()),
      statistics_(statistics),
      canonical_{given.pattern().lendTo(executor_)},
      rounded_(executor_, analysis, canonical_, found_),
      matrix_(given, {Form::general}),
      totals_(executor_),
      refinement_(*this, matrix_, totals_, 0) {
  report();
}

template <class T>
void SingleFactor<T>::report() {
  statistics_ = found_;
  statistics_.singleFactor = true;
  // It keeps the given values, and six vectors for refining.
  const Pattern& pattern = given_.pattern();
  statistics_.peakBytes += static_cast<std::int64_t>((pattern.entries() + std::size_t{6} * pattern.rows) * sizeof(T) +
                                                     pattern.entries() * sizeof(Single));
}

template <class T>
bool SingleFactor<T>::tryToFactor() {
  const int rows = given_.pattern().rows;
  const int entries = given_.pattern().entries();
  convert(executor_, given_.values(), values_.reserve(executor_, entries), entries);
  try {
    rounded_.factor(values_.data(), executor_.memory(), nullptr, {});
  } catch (const MatrixError&) {
    return false;
  }
  // Single precision overlooks an asymmetry that double does not.
  const PreparedMatrix<Single>& prepared = rounded_.prepared();
  if (found_.rank < rows || (found_.inertia && !found_.inertia->certain) ||
      (prepared.form() != Form::general && given_.survey().gap(prepared.form()) == Survey::Gap::wide))
    return false;
  double* units = units_.reserve(executor_, std::size_t{2} * rows);
  for (const int side : {0, 1}) convert(executor_, prepared.units(side), units + std::ptrdiff_t{side} * rows, rows);
  matrix_.takeAsGiven({units, units + rows});
  const Refined trial = refinement_.trial(nullptr);
  report();
  statistics_.refinementSteps = trial.steps;
  return trial.error.worst() <= tuning::acceptedError<T>;
}

template <class T>
bool SingleFactor<T>::tryToSolve(DenseView<const T> b, DenseView<T> x, bool adjoint) {
  return refinement_.solve(b, x, adjoint, nullptr).error.scaled <= tuning::promisedError<T>;
}

template <class T>
void SingleFactor<T>::solveRounded(DenseView<const T> b, DenseView<T> x, bool adjoint) {
  const DenseView<Single> rounded = vectorsIn(executor_, vectors_, b.rows, b.columns);
  roundColumns(executor_, b, rounded, exponents_.reserve(executor_, b.columns));
  applyInverse(rounded_.engine(), rounded_.prepared(), rounded.readOnly(), rounded, adjoint);
  widenColumns(executor_, rounded.readOnly(), x, exponents_.data());
}

template class SingleFactor<double>;
template class SingleFactor<Complex<double>>;

}  // namespace Trigon::core
