// A matrix's rows in another order, which brings large entries to the diagonal.
#pragma once

#include <vector>

#include "sparse/matrix.hpp"

namespace Trigon::core {

template <class T>
class RowPermutation {
 public:
  /// Row i is row rows[i] of the matrix. Unless the `wholePattern` is wanted, only entries that the caller stored move:
  /// the mirror images that make a pattern canonical would be needless fill.
  RowPermutation(const Matrix<T>& matrix, const std::vector<int>& rows, bool wholePattern);

  const Pattern& pattern() const { return pattern_; }
  const Array<int>& rows() const { return rows_; }
  /// For each entry of pattern(), its position in the matrix's, or -1 for a zero.
  const int* sources() const { return sources_.data(); }
  std::int64_t bytes() const;

  /// Room for vectors in the new order.
  DenseView<T> work(int columns) const;
  /// Copies vectors into the new order, or `back`.
  void apply(DenseView<const T> from, DenseView<T> to, bool back) const;

 private:
  Pattern pattern_;
  Array<int> rows_, sources_;
  mutable Array<T> work_;
};

}  // namespace Trigon::core
