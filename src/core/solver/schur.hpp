// The values of a matrix that has Schur rows, and the steps between the whole system and its interior.
#pragma once

#include "sparse/matrix.hpp"
#include "sparse/partition.hpp"

namespace Trigon::core {

/// Vectors have all rows, and are in the executor's memory. Only load() waits for the device.
template <class T>
class SchurParts {
 public:
  SchurParts(const Executor& executor, const InputPattern& input, const Partition& partition, const Options& options)
      : executor_(executor), partition_(partition), whole_(executor, input, options) {}

  /// As Matrix::load(). Returns the interior's values, with ones in the Schur rows.
  const T* load(const void* values, Memory memory, const PatternView* pattern);
  /// As Matrix::marginValues().
  const T* marginValues() const { return margin_.data(); }
  const Matrix<T>& whole() const { return whole_; }
  int rows() const { return static_cast<int>(partition_.rows.size()); }

  /// x2 -= A21 y1
  void subtractFromSchurRows(DenseView<const T> y, DenseView<T> x) const;
  /// b1 -= A12 x2, and b2 = x2.
  void subtractFromInterior(DenseView<const T> x, DenseView<T> b) const;
  /// complement += A22
  void addCorner(DenseView<T> complement) const;
  /// The columns of A that go with the Schur rows from `first` on.
  void readColumns(int first, DenseView<T> columns) const;
  void pickSchurRows(DenseView<const T> x, DenseView<T> picked) const;

 private:
  const Executor& executor_;
  const Partition& partition_;
  Matrix<T> whole_;
  Array<T> interior_, margin_;
};

}  // namespace Trigon::core
