// What a factorization method has to provide. Input checks, staging, modes and safeguards are done around it.
#pragma once

#include <cstdint>
#include <vector>

#include "Trigon/core/analysis.hpp"
#include "sparse/prepared_matrix.hpp"

namespace Trigon::core {

/// What an analysis may know of the work to come.
struct Usage {
  int scalarBytes;            ///< at least
  Memory vectors;             ///< where the iteration around a preconditioner runs
  bool rowsWillMove = false;  ///< most likely, since the method may permute them and the pattern is far from symmetric
  int copies = 1;  ///< of the pattern along the diagonal of the matrix; only the multifrontal plan takes more than one
};

/// A method's analysis, which never changes once it is made, so that any number of engines may share it. A constructor
/// takes (pattern, resolved options, Usage, statistics) and fills in the statistics. The pattern has at least one row.
class Plan {
 public:
  virtual ~Plan() = default;

  /// Entry i is the row that is eliminated i-th.
  virtual std::vector<int> permutation() const = 0;
  virtual std::int64_t bytes() const = 0;
};

/// A method's numbers. It names its plan's class `Analyzed`. Its constructor takes (plan, matrix, resolved options,
/// statistics), all of which outlive it, and it works on the matrix's executor.
template <class T>
class Engine {
 public:
  virtual ~Engine() = default;

  /// Factors the matrix's present values. Allocates nothing after the first call.
  virtual void factor() = 0;
  /// x = M^-1 b, in the executor's memory, without waiting for the device. b and x are the same or do not overlap.
  virtual void solve(DenseView<const T> b, DenseView<T> x) = 0;
  virtual void solveAdjoint(DenseView<const T> b, DenseView<T> x) { solve(b, x); }
  /// Empty if it follows its plan's.
  virtual std::vector<int> ownPermutation() const { return {}; }
};

/// What an elimination leaves to be judged, in the executor's memory, until the next solve.
template <class T>
struct Pivots {
  const RealOf<T>* values;  ///< in Cholesky, the squares of L's diagonal; after one that is not positive, anything
  const int* order;         ///< the row of each
  /// If the engine inverts diagonal blocks of L, the largest magnitude in each column of those inverses.
  const RealOf<T>* inverseSizes = nullptr;
  /// If it has a border row g^H and column h, then base[corners[k]] sum to -g^H A^-1 h.
  const T* base = nullptr;
  const std::int64_t* corners = nullptr;
  int cornerCount = 0;
};

/// Its factor() neither judges nor has to wait. That is left to Safeguards.
template <class T>
class DirectEngine : public Engine<T> {
 public:
  /// Room for one value in each row, which factor() takes as a border row of the matrix, or on side 1 of its adjoint.
  /// Null if the engine has none.
  virtual T* border(int /*side*/) { return nullptr; }
  virtual Pivots<T> pivots() const = 0;
};

}  // namespace Trigon::core
