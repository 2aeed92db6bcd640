// The vectors that a coarse level holds exactly on each aggregate.
#pragma once

#include "sparse/nodes.hpp"
#include "sparse/prepared_matrix.hpp"

namespace Trigon::core {

/// What all ranks must agree on.
struct MotionShape {
  int nodeSize = 1;
  int dimension = 0;  ///< of the coordinates, if they give rotations
  int vectors = 1;

  /// A constant for each unknown of a node, and the rotations that the coordinates allow.
  static MotionShape rigid(int nodeSize, int dimension);
  bool operator==(const MotionShape& other) const {
    return nodeSize == other.nodeSize && dimension == other.dimension && vectors == other.vectors;
  }
};

/// A copy of the caller's near null space.
template <class T>
class Motions {
 public:
  /// Keeps what it has if nothing is given. Throws if that does not fit the rows, or is not finite.
  void take(const Executor& executor, int rows, const NearNullSpace<T>& given);

  int vectors() const { return vectors_; }
  int points() const { return points_; }
  int dimension() const { return dimension_; }
  std::int64_t bytes() const { return static_cast<std::int64_t>(values_.bytes() + coordinates_.bytes()); }

  /// Writes shape.vectors values for each row. They are zero in rows that are held.
  void write(const PreparedMatrix<T>& matrix, const Nodes& nodes, const MotionShape& shape, T* basis) const;

 private:
  int vectors_ = 0, points_ = 0, dimension_ = 0;
  Array<T> values_;
  Array<double> coordinates_;
};

}  // namespace Trigon::core
