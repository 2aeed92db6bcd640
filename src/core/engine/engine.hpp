// What a factorization method has to provide. Input checks, staging, modes and scaling are done around it.
#pragma once

#include <memory>
#include <vector>

#include "Trigon/core/factorization.hpp"
#include "sparse/hermitian_matrix.hpp"

namespace Trigon::core {

/// What a factorization that succeeded leaves to be looked into.
struct Doubts {
  int tinyPivotRow = -1;  ///< a row whose pivot may be only rounding error
  bool accuracy = false;  ///< solves may need refinement
};

/// An engine's constructor does the analysis: it takes (matrix, resolved options, statistics), reads only the pattern
/// and fills in the statistics. The matrix and the statistics outlive the engine. The matrix has at least one row.
template <class T>
class Engine {
 public:
  virtual ~Engine() = default;

  /// Factors the matrix's present values, which have passed its checks. Allocates nothing after the first call.
  virtual void factor() = 0;
  virtual Doubts doubts() const { return {}; }
  /// x = M^-1 b, in the executor's memory, without waiting for the device. b and x are the same or do not overlap.
  virtual void solve(DenseView<const T> b, DenseView<T> x) = 0;
  /// Entry i is the row that is eliminated i-th.
  virtual std::vector<int> permutation() const = 0;
};

}  // namespace Trigon::core
