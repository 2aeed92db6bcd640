// The least singular values of a factored matrix, in balanced units, by inverse iteration.
//
// A search takes two solves or more, which a refactorization cannot afford. So a search leaves a probe: its vectors
// plus noise. As the border of the next eliminations, the first part follows that singular value, and the second makes
// the response jump if a new one appears far below it.
#pragma once

#include <array>
#include <vector>

#include "algebra/totals.hpp"
#include "engine/engine.hpp"

namespace Trigon::core {

template <class T>
class Spectrum {
 public:
  Spectrum(DirectEngine<T>& engine, const PreparedMatrix<T>& matrix, Totals& totals)
      : engine_(engine), matrix_(matrix), executor_(matrix.executor()), totals_(totals), rows_(matrix.pattern().rows) {}

  /// The least singular value, from above, apart from those of the `known` searches before. NaN if the iteration
  /// overflows. The factor is that of the matrix with `shift` added, and has `error` times the usual rounding errors.
  /// In the definite form it is an eigenvalue, and may be negative.
  double search(int known, double shift, double error = 1);
  /// A row for each of the first searches, in which their vectors are large and independent. It uses the vectors up.
  std::vector<int> peakRows(int count);

  /// Makes a probe of the last search, which was a first one without a shift.
  void keepProbe(double least, double error = 1);
  /// Hands the probe to the engine, if both have one.
  void loadBorder();
  /// Whether the response of an elimination with the probe is the reciprocal of the least singular value, near enough.
  bool confirms(double response) const;

 private:
  /// The right and the left singular vector, of length one. In the definite form they are the same, and kept once.
  using Mode = std::array<Array<T>, 2>;

  int sides() const { return matrix_.form() == Form::definite ? 1 : 2; }
  DenseView<T> view(Array<T>& vector) const;
  /// Leaves one side of the next mode in work_, from its other side.
  void invert(int side, double factor);

  DirectEngine<T>& engine_;
  const PreparedMatrix<T>& matrix_;
  const Executor& executor_;
  Totals& totals_;
  const int rows_;
  std::vector<Mode> modes_;  ///< later the first is the probe
  Array<T> work_;
  double noiseResponse_ = 0;     ///< about r^T A^-1 r for the noise r that the last search started from
  double expectedResponse_ = 0;  ///< of the probe, or 0 if there is none
};

}  // namespace Trigon::core
