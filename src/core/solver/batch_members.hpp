// A batch is one matrix with its members along the diagonal. This keeps what befalls one of them from the others.
#pragma once

#include <vector>

#include "Trigon/core/batch.hpp"
#include "solver/factorizer.hpp"

namespace Trigon::core {

template <class T>
class BatchMembers {
 public:
  /// Member k has the rows from starts[k] on. `apart` says that no front has rows of two. All must outlive it.
  BatchMembers(const Executor& executor, const AnalyzedPattern& analysis, const std::vector<int>& starts, bool apart,
               Statistics& statistics);

  const BatchFailures& factor(const void* values, Memory memory);
  /// b and x are in the executor's memory, and the same or apart.
  BatchFailures solve(DenseView<const T> b, DenseView<T> x, bool adjoint);

  // Steps that nvcc wants public for their loop bodies.

  void makeIdentity(int member);
  /// Adds to each member's exponent in each column that of its largest entry of x over `units`, which may be null.
  void addExponents(DenseView<const T> x, const RealOf<T>* units);
  /// to = from times two to the exponents, with this sign. A member that is not finite is zero going down, and NaN up.
  void scale(DenseView<const T> from, DenseView<T> to, int sign);

 private:
  int members() const { return static_cast<int>(starts_.size()) - 1; }
  DenseView<T> rowsOf(DenseView<T> x, int member) const;
  /// Returns its failure, if any.
  std::optional<Failure> solveChecked(DenseView<const T> b, DenseView<T> x, bool adjoint);
  void solveInOwnUnits(DenseView<const T> b, DenseView<T> x, bool adjoint, BatchFailures& failures);

  const Executor& executor_;
  const std::vector<int>& starts_;
  const bool apart_, oneTriangle_;
  const InputPattern input_, canonical_;
  Factorizer<T> factorizer_;
  BatchFailures failures_;
  Array<T> values_, staged_, work_, alone_;
  Array<int> deviceStarts_, exponents_;
};

}  // namespace Trigon::core
