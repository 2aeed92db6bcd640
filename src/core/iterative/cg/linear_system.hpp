// The operator of CG: this rank's block of the matrix, and its ties to the other ranks.
#pragma once

#include <functional>
#include <vector>

#include "algebra/matrices.hpp"
#include "sparse/hermitian_matrix.hpp"

namespace Trigon::core {

/// A Halo for kernel scalars.
template <class T>
struct Neighbours {
  int ghosts = 0;
  std::vector<int> sentRows;
  std::function<void(const T*, T*)> exchange;
  std::function<void(double*, int)> sum;
};

/// On several ranks, every function below that takes a vector is collective and waits for the device.
template <class T>
class LinearSystem {
 public:
  explicit LinearSystem(const HermitianMatrix<T>& matrix);

  /// Throws InvalidArgument unless the coupling fits the block and the neighbours.
  void connect(const PatternView& coupling, const void* values, Neighbours<T> neighbours);
  void disconnect() { neighbours_ = {}; }
  bool distributed() const { return static_cast<bool>(neighbours_.sum); }

  const Executor& executor() const { return totals_.executor(); }
  int rows() const { return matrix_.pattern().rows; }
  const HermitianMatrix<T>& matrix() const { return matrix_; }
  SparseRows<T> block() const { return rowsOf(matrix_); }
  Totals& totals() { return totals_; }

  /// Runs a step that makes no collective call. If it throws an Error on any rank, all throw one of that kind.
  void together(const std::function<void()>& step) const;

  /// Whether the system may have Dirichlet rows, here or on another rank.
  bool mayHaveBoundaryRows() const { return matrix_.boundary().present || distributed(); }
  /// Solves the rows that have only their diagonal entry, and moves the block's couplings to them into b. The residual
  /// and the directions then stay zero there, so CG never sees that other ranks' couplings lack their mirror images.
  void settleBoundaryRows(T* b, T* x) const;

  /// q = A p, and the real part of p^H q goes to totals().results()[result].
  void multiply(const T* p, T* q, int result);
  /// r = b - A x
  void residual(const T* b, const T* x, T* r);
  /// Waits for the device.
  double norm(DenseView<const T> x);
  /// Adds some of totals().results() up over the ranks.
  void sumOverRanks(int firstResult, int count);

 private:
  /// Returns the ghosts of x.
  const T* exchange(const T* x);

  const HermitianMatrix<T>& matrix_;
  Totals totals_;
  Neighbours<T> neighbours_;
  StagedRows<T> coupling_;
  Array<int> sentRows_;
  Array<T> sent_, ghosts_;
  std::vector<T> sentOnHost_, ghostsOnHost_;
};

}  // namespace Trigon::core
