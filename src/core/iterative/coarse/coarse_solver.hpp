// The Cholesky factorization of the coarse matrix, which one rank gathers and solves for all.
#pragma once

#include <memory>

#include "iterative/coarse/galerkin.hpp"

namespace Trigon::core {

/// All calls but the accessors are collective.
template <class T>
class CoarseSolver {
 public:
  /// Analyzes the pattern, unless the factor would have more than `mostEntries`. The arguments must outlive it.
  CoarseSolver(const Executor& executor, Ties<T>& ties, const Galerkin<T>& matrix, double mostEntries);
  ~CoarseSolver();

  bool fits() const { return fits_; }
  std::int64_t rows() const { return rows_.starts.back(); }
  std::int64_t bytes() const;

  /// Holds the null vectors of a semidefinite matrix. Throws NotPositiveDefinite for an indefinite one.
  void factor();
  /// For this rank's rows of some columns, without gaps. On one rank this does not wait for the device.
  void solve(const T* b, T* x, int columns);

 private:
  struct Root;

  /// The whole array on the root: in `buffer`, unless the rank is alone.
  template <class Item>
  const Item* gather(const Shares& shares, const Array<Item>& own, Array<Item>& buffer);
  bool isRoot() const { return ties_.rank() == rows_.root; }

  const Executor& executor_;
  Ties<T>& ties_;
  const Galerkin<T>& matrix_;
  Shares rows_, entries_;
  bool fits_ = true;
  std::unique_ptr<Root> root_;  ///< null on the other ranks, or without rows
  Array<T> values_, vector_;
};

}  // namespace Trigon::core
