// The map P from coarse vectors to fine ones: on each aggregate, a combination of a few motions.
#pragma once

#include "algebra/ties.hpp"
#include "iterative/coarse/aggregates.hpp"
#include "iterative/coarse/motions.hpp"

namespace Trigon::core {

/// Vectors in any layout and order.
template <class T>
struct Scattered {
  T* data;
  int columns;
  std::int64_t rowStride, columnStride;
  const int* places = nullptr;  ///< of the rows

  static Scattered of(DenseView<T> view) { return {view.data, view.columns, 1, view.stride}; }
  TRIGON_HOST_DEVICE T& operator()(int row, int column) const {
    return data[(places != nullptr ? places[row] : row) * rowStride + column * columnStride];
  }
};

/// The columns of P are orthonormal for A's diagonal D, or zero. Coarse vectors here are this rank's part.
template <class T>
class Prolongator {
 public:
  /// What kernels read. The rows go on with the ghosts.
  struct View {
    int vectors;
    int first;  ///< of this rank's aggregates, which are numbered through the ranks
    const int* aggregateOf;
    const T* basis;

    TRIGON_HOST_DEVICE const T* basisOf(int row) const { return basis + std::int64_t{row} * vectors; }
    /// Row `row` of P c.
    TRIGON_HOST_DEVICE T times(const T* c, int row) const {
      T sum(0);
      const int aggregate = aggregateOf[row];
      for (int k = 0; aggregate >= 0 && k < vectors; ++k) sum += basisOf(row)[k] * c[(aggregate - first) * vectors + k];
      return sum;
    }
  };

  Prolongator(const PreparedMatrix<T>& matrix, Aggregates aggregates, int vectors, int ghosts);

  /// Numbers the aggregates from `first` on, and learns those of the ghosts. Collective, as is the next.
  void link(Ties<T>& ties, int first);
  /// Follows the matrix's values and the motions.
  void update(Ties<T>& ties, const Motions<T>& motions, const Nodes& nodes, const MotionShape& shape);

  View view() const { return {vectors_, first_, aggregateOf_.data(), basis_.data()}; }
  int aggregates() const { return aggregates_.count; }
  int columns() const { return aggregates() * vectors_; }
  std::int64_t bytes() const;

  /// c = P^H x, in columns without gaps.
  void restrictTo(Scattered<const T> x, T* c) const;
  /// x += P c
  void addTo(const T* c, Scattered<T> x) const;

 private:
  const PreparedMatrix<T>& matrix_;
  const Executor& executor_;
  const int rows_, vectors_;
  int first_ = 0;
  Aggregates aggregates_;
  Array<int> aggregateOf_;
  Array<T> basis_;
};

}  // namespace Trigon::core
