// What a direct solver adds to its engine: the verdict on singularity, a way through it, and checked solves.
//
// A null vector is fixed by holding the row in which it is largest: that row's diagonal entry is doubled, like a
// spring. The spring carries no force if b is consistent, so x then solves the system as given, and is zero in that
// row.
#pragma once

#include <optional>
#include <vector>

#include "direct/safeguards/evidence.hpp"
#include "direct/safeguards/refinement.hpp"
#include "direct/safeguards/spectrum.hpp"

namespace Trigon::core {

/// The rows that every direct solver has in its option table.
std::vector<OptionSpec> safeguardOptions();

/// How a direct solver with these options wants its matrix.
Preparation preparationForSafeguards(const Options& options);

template <class T>
class Safeguards {
 public:
  Safeguards(DirectEngine<T>& engine, HermitianMatrix<T>& matrix, const Options& options, Statistics& statistics);

  /// Throws NotPositiveDefinite, or Singular unless null pivots are to be fixed.
  void factor();

  /// Whether solves are checked, and so wait for the device and may fail. Those of a benign matrix are not.
  bool checksSolves() const { return checked_; }
  /// Whether they read the matrix.
  bool refines() const { return checked_ || leastSteps_ > 0; }
  /// x = A^-1 b or A^-H b, as applyInverse() takes them. If that misses its bound, it throws or returns false.
  bool solve(DenseView<const T> b, DenseView<T> x, bool adjoint);
  /// A column for each held row, which is one in that row and zero in the others that are held.
  void nullSpace(DenseView<T> basis);

 private:
  Evidence eliminate(double shift);
  /// Holds rows until the least eigenvalue is clear of rounding, and returns it.
  double settle(Evidence& evidence);
  /// Returns the least shift that does not fail, with which the matrix is then factored.
  double factorShifted(Evidence& evidence);
  std::vector<int> rowsOfLocalNullVectors(double shift);
  void hold(const std::vector<int>& rows);
  const char* heldMarks() const { return held_.empty() ? nullptr : heldMarks_.data(); }

  DirectEngine<T>& engine_;
  HermitianMatrix<T>& matrix_;
  const Executor& executor_;
  Statistics& statistics_;
  const int rows_;
  const bool fixes_, throws_;
  const int leastSteps_;
  Totals totals_;
  Spectrum<T> spectrum_;
  Refinement<T> refinement_;
  std::vector<int> held_;  ///< ascending
  Array<char> heldMarks_;
  bool shifted_ = false;
  bool checked_ = false;
};

}  // namespace Trigon::core
