// The operator of CG: this rank's block of the matrix, and its ties to the other ranks.
#pragma once

#include <vector>

#include "algebra/ties.hpp"
#include "sparse/prepared_matrix.hpp"

namespace Trigon::core {

/// The 2-norms of a vector v and of D^-1 v, for the diagonal D. In the second, rows with a penalty count no more than
/// others.
struct Norms {
  double plain = 0;
  double scaled = 0;
};

struct ResidualNorms {
  double whole = 0;  ///< of b - A x
  Norms left;        ///< without the rows in which it is only rounding error
  Norms terms;       ///< of |A| |x| + |b|
};

/// On several ranks, every function below that takes a vector is collective and waits for the device.
template <class T>
class LinearSystem {
 public:
  explicit LinearSystem(const PreparedMatrix<T>& matrix);

  Ties<T>& ties() { return ties_; }
  bool distributed() const { return ties_.distributed(); }
  const Executor& executor() const { return totals_.executor(); }
  int rows() const { return matrix_.pattern().rows; }
  const PreparedMatrix<T>& matrix() const { return matrix_; }
  SparseRows<T> block() const { return rowsOf(matrix_.pattern(), matrix_.values()); }
  Totals& totals() { return totals_; }

  /// Whether the system may have Dirichlet rows, here or on another rank.
  bool mayHaveBoundaryRows() const { return matrix_.boundary() != nullptr || distributed(); }
  /// Solves the rows that have only their diagonal entry. The residual and the directions then stay zero there, so CG
  /// never sees that their columns lack mirror images.
  void settleBoundaryRows(const T* b, T* x);

  /// q = A p, and the real part of p^H q goes to totals().results()[result].
  void multiply(const T* p, T* q, int result);
  /// r = b - A x for the matrix as given, but zero in the rows where that is only rounding error. Waits for the device,
  /// as do the next three.
  ResidualNorms residual(const T* b, const T* x, T* r);
  Norms norms(const T* v);
  /// v^H A v / v^H D v
  double rayleighQuotient(const T* v);
  double norm(DenseView<const T> x);
  /// Adds some of totals().results() up over the ranks.
  void sumOverRanks(int firstResult, int count);

 private:
  /// The roots of the first `count` sums of squares among the totals, over all ranks.
  std::vector<double> readNorms(int count);

  const PreparedMatrix<T>& matrix_;
  Totals totals_;
  Ties<T> ties_;
  Array<char> settled_;  ///< for each row, whether it is a boundary row
};

}  // namespace Trigon::core
