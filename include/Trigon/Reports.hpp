// What Trigon's solvers tell beyond Trilinos's interfaces. Reach it with dynamic_cast, which gives null for a solver
// that is not Trigon's.
#pragma once

#include <functional>
#include <vector>

#include "Trigon/core/conjugate_gradient.hpp"
#include "Trigon/core/factorization.hpp"

namespace Trigon {

/// Implemented by every solver, preconditioner and solver manager.
class Reporter {
 public:
  virtual ~Reporter() = default;

  /// The same on every rank. Counts are summed over the ranks; the peak memory and the shift are the largest.
  virtual const core::Statistics& statistics() const = 0;
};

/// Implemented by the Amesos2 solvers, the Ifpack2 preconditioners and the Belos solver managers. Calls are collective.
template <class Vectors>
class Factors {
 public:
  virtual ~Factors() = default;

  /// A basis of the null space that a direct solver has fixed: rows - rank vectors on the matrix's domain map.
  virtual void nullSpace(Vectors& basis) const = 0;
};

/// Implemented by the same objects, for a direct solver that has factored. The calls are those of core::Factorization,
/// with b on the matrix's range map and x on its domain map. They are collective.
template <class Scalar, class Vectors>
class DirectFactors : public Factors<Vectors> {
 public:
  virtual core::LogDeterminant logDeterminant() const = 0;
  virtual void forwardSolve(const Vectors& b, Vectors& x) const = 0;
  virtual void backwardSolve(const Vectors& b, Vectors& x) const = 0;
  /// On the rank with the most rows, which are counted rank after rank. The others get nothing.
  virtual core::SparseFactors<Scalar> sparseFactors() const = 0;
  virtual void inverseDiagonal(Vectors& diagonal) const = 0;
  /// One for each entry of this rank's local matrix, in its order.
  virtual std::vector<Scalar> inverseEntries() const = 0;

  /// By their global ids, the same on every rank, for the factorizations from now on.
  virtual void setSchurRows(const std::vector<std::int64_t>& ids) = 0;
  /// By columns, on every rank.
  virtual std::vector<Scalar> schurComplement() const = 0;
  virtual void condense(const Vectors& b, Vectors& x) const = 0;
  virtual void expand(const Vectors& b, Vectors& x) const = 0;
};

/// Implemented by the Belos solver managers.
class IterationReporter : public Reporter {
 public:
  /// How the last solve ended, for each right-hand side. Empty unless the solver is Trigon_CG.
  virtual const std::vector<core::CgResult>& results() const = 0;
  /// The function is called between batches of iterations, on the ranks that iterate.
  virtual void onProgress(std::function<void(const core::CgProgress&)> progress) = 0;
};

}  // namespace Trigon
