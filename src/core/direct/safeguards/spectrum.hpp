// The low end of the spectrum of a factored matrix, scaled to a unit diagonal, by inverse iteration.
//
// A search takes two solves or more, which a refactorization cannot afford. So a search leaves a probe: its eigenvector
// plus noise. As the border of the next eliminations, the first part follows that eigenvalue, and the second makes the
// response jump if a new one appears far below it.
#pragma once

#include <vector>

#include "algebra/totals.hpp"
#include "engine/engine.hpp"

namespace Trigon::core {

template <class T>
class Spectrum {
 public:
  Spectrum(DirectEngine<T>& engine, const HermitianMatrix<T>& matrix, Totals& totals)
      : engine_(engine), matrix_(matrix), executor_(matrix.executor()), totals_(totals), rows_(matrix.pattern().rows) {}

  /// The least eigenvalue, from above, apart from those of the `known` searches before. The factor is that of the
  /// matrix with `shift` added. NaN if the iteration overflows.
  double search(int known, double shift);
  /// A row for each of the first searches, in which their vectors are large and independent. It uses the vectors up.
  std::vector<int> peakRows(int count);

  /// Makes a probe of the last search, which was a first one without a shift.
  void keepProbe(double eigenvalue);
  /// Hands the probe to the engine, if both have one.
  void loadBorder();
  /// Whether the response of an elimination with the probe is the reciprocal of the least eigenvalue, near enough.
  bool confirms(double response) const;

 private:
  DenseView<T> view(Array<T>& vector) const;

  DirectEngine<T>& engine_;
  const HermitianMatrix<T>& matrix_;
  const Executor& executor_;
  Totals& totals_;
  const int rows_;
  std::vector<Array<T>> modes_;  ///< of length one; later the first is the probe
  Array<T> work_;
  double noiseResponse_ = 0;     ///< r^T A^-1 r for the noise r that the last search started from
  double expectedResponse_ = 0;  ///< of the probe, or 0 if there is none
};

}  // namespace Trigon::core
