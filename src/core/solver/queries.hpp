// What a direct solver's factor gives besides solves.
#pragma once

#include "Trigon/core/factorization.hpp"
#include "direct/multifrontal.hpp"
#include "engine/inverse.hpp"
#include "solver/factorizer.hpp"

namespace Trigon::core {

/// The calls are those of Factorization, with views in either memory that have been checked. The matrix has rows.
template <class Scalar>
class Queries {
 public:
  using T = KernelOf<Scalar>;

  Queries(const Executor& executor, Factorizer<T>& factorizer) : executor_(executor), factorizer_(factorizer) {}

  LogDeterminant logDeterminant();
  void solveHalf(DenseView<const T> b, DenseView<T> x, Half half);
  SparseFactors<Scalar> sparseFactors();
  void inverseDiagonal(DenseView<T> diagonal);
  void inverseEntries(Scalar* values, Memory memory);
  void schurComplement(DenseView<T> complement);
  void condense(DenseView<const T> b, DenseView<T> x);
  void expand(DenseView<const T> b, DenseView<T> x);

 private:
  using Use = typename Factorizer<T>::Use;

  /// Null for another engine.
  Multifrontal<T>* multifrontal();
  /// Throws unless the factor is whole, regular and Trigon's own.
  Multifrontal<T>& require(const std::string& what, Use use);
  /// Whether the elimination has left the complement in its margin.
  bool carriesMargin();
  DenseView<T> copyOf(DenseView<const T> b);

  const Executor& executor_;
  Factorizer<T>& factorizer_;
  Array<T> work_, staged_;
};

}  // namespace Trigon::core
