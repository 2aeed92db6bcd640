// What a direct solver adds to its engine: the verdict on singularity, a way through it, and checked solves.
//
// A null vector is fixed by holding the row in which it is largest: that row's diagonal entry is raised, like a
// spring. The spring carries no force if b is consistent, so x then solves the system as given, and is zero in that
// row.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "direct/safeguards/refinement.hpp"
#include "direct/safeguards/spectrum.hpp"

namespace Trigon::core {

/// The rows that every direct solver has in its option table.
std::vector<OptionSpec> safeguardOptions();

/// How a direct solver with these options wants its matrix.
Preparation preparationForSafeguards(Form form, const Options& options);

std::string twoDigits(double number);

template <class T>
class Safeguards {
 public:
  Safeguards(DirectEngine<T>& engine, PreparedMatrix<T>& matrix, const Options& options, Statistics& statistics);
  virtual ~Safeguards() = default;

  /// Follows the given matrix's values. Throws a MatrixError if they do not have the form, and Singular unless null
  /// pivots are to be fixed.
  void factor();

  /// For Matrix::load(), before factor().
  virtual bool workAhead() { return false; }

  /// Whether solves are checked, and so wait for the device and may fail. Those of a benign Cholesky factor are not.
  bool checksSolves() const { return checked_; }
  /// Whether they read the given matrix.
  bool readsMatrix() const { return checked_ || leastSteps_ > 0 || matrix_.boundary() != nullptr; }
  /// x = A^-1 b or A^-H b, as applyInverse() takes them. If that misses its bound, it throws or returns false.
  bool solve(DenseView<const T> b, DenseView<T> x, bool adjoint);
  /// A column for each held unknown, which is one there and zero in the others that are held.
  void nullSpace(DenseView<T> basis, bool adjoint = false);

 protected:
  /// Factors, and returns the least singular value once the null vectors are held.
  virtual double factorAndJudge() = 0;

  [[noreturn]] void refuseSingular(int row) const;
  /// Adds springs to these rows of the prepared matrix, from its next raiseDiagonal() on. Returns whether any is new.
  bool addSprings(const std::vector<int>& rows);
  const char* springMarks() const { return springs_.empty() ? nullptr : springMarks_.data(); }
  /// Names the springs and these other rows and columns of the prepared matrix as those that are held.
  void setHeld(std::vector<std::pair<int, int>> others = {});
  const char* leftOut(bool adjoint) const { return held_.empty() ? nullptr : heldMarks_[adjoint ? 1 : 0].data(); }

  PreparedMatrix<T>& matrix_;
  const Executor& executor_;
  Statistics& statistics_;
  const int rows_;
  const bool fixes_;
  const int leastSteps_;
  Totals totals_;
  Spectrum<T> spectrum_;
  Refinement<T> refinement_;
  std::vector<int> springs_;  ///< ascending
  bool checked_ = true;

 private:
  /// Returns whether x then solves all equations.
  bool spreadHeldResiduals(DenseView<const T> b, DenseView<T> x, bool adjoint);
  void mark(const std::vector<int>& rows, Array<char>& marks) const;

  const bool throws_;
  Array<char> springMarks_;
  Array<T> keptB_, leftBasis_, spread_;
  std::vector<std::pair<int, int>> held_;  ///< the equation and the unknown, in the given matrix
  std::array<Array<char>, 2> heldMarks_;
};

}  // namespace Trigon::core
