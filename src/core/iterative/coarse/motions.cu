#include "iterative/coarse/motions.hpp"

#include "algebra/matrices.hpp"
#include "algebra/vectors.hpp"
#include "iterative/coarse/tuning.hpp"
#include "runtime/for_each.cuh"
#include "runtime/staging.hpp"

namespace Trigon::core {
namespace {

template <class Value>
void keep(const Executor& executor, const char* name, DenseView<const Value> given, Array<Value>& copy) {
  checkVectors(name, given, given.rows, given.columns);
  Array<Value> values;
  const DenseView<Value> kept = vectorsIn(executor, values, given.rows, given.columns);
  copyColumns(executor, kept, given);
  Totals totals(executor);
  if (!std::isfinite(sumOfSquares(totals, kept.readOnly()).root()))
    Failure{Failure::Kind::notFinite, std::string(name) + " is not finite."}.raise();
  copy = std::move(values);
}

template <class T>
struct RowWriter {
  SparseRows<T> a;
  const int* diagonal;
  Nodes::View nodes;
  MotionShape shape;
  const T* vectors;
  const double* coordinates;
  int points;
  T* basis;

  TRIGON_HOST_DEVICE bool held(int row) const {
    const double least = (1 + tuning::heldRow) * magnitude(a.values[diagonal[row]]);
    double sum = magnitude(a.values[diagonal[row]]);
    for (std::int64_t k = a.offsets[row]; k < a.offsets[row + 1] && sum <= least; ++k)
      sum += k == diagonal[row] ? 0 : magnitude(a.values[k]);
    return sum <= least;
  }

  /// A row of a short node is the unknown whose shift in all whole nodes pulls it along most.
  TRIGON_HOST_DEVICE int component(int row) const {
    if (nodes.rows(nodes.of(row)) == nodes.size) return row - nodes.firstRow(nodes.of(row));
    int best = 0;
    double strongest = 0;
    for (int c = 0; c < nodes.size; ++c) {
      double pull = 0;
      for (std::int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
        const int other = nodes.of(a.columns[k]);
        if (nodes.rows(other) == nodes.size && a.columns[k] == nodes.firstRow(other) + c) pull -= realPart(a.values[k]);
      }
      if (pull <= strongest) continue;
      strongest = pull;
      best = c;
    }
    return best;
  }

  /// Component c of the rotation about an axis. The origin is the first point, which keeps the digits of a far mesh.
  TRIGON_HOST_DEVICE double rotation(int axis, int c, int row) const {
    if (c >= shape.dimension) return shape.nodeSize == 6 && c == 3 + axis ? 1 : 0;
    if (c == axis) return 0;
    const double* along = coordinates + std::int64_t{3 - axis - c} * points;
    const double arm = along[points == a.rows ? row : nodes.of(row)] - along[0];
    return c == (axis + 1) % 3 ? -arm : arm;
  }

  TRIGON_HOST_DEVICE void operator()(int row) const {
    T* values = basis + std::int64_t{row} * shape.vectors;
    const bool zero = held(row);
    const int c = vectors != nullptr ? 0 : component(row);
    for (int k = 0; k < shape.vectors; ++k) {
      const int axis = 3 - (shape.vectors - k);
      const bool turns = shape.dimension > 0 && axis >= (shape.dimension == 3 ? 0 : 2);
      values[k] = zero                 ? T(0)
                  : vectors != nullptr ? vectors[std::int64_t{k} * a.rows + row]
                                       : T(static_cast<RealOf<T>>(turns ? rotation(axis, c, row) : k == c));
    }
  }
};

}  // namespace

MotionShape MotionShape::rigid(int nodeSize, int dimension) {
  if (dimension < 2 || nodeSize < dimension) return {nodeSize, 0, nodeSize};
  // The last three unknowns of a shell or a beam are its rotations.
  return {nodeSize, dimension, dimension == 2 ? nodeSize + 1 : nodeSize == 6 ? 6 : nodeSize + 3};
}

template <class T>
void Motions<T>::take(const Executor& executor, int rows, const NearNullSpace<T>& given) {
  using std::to_string;
  if (const auto& vectors = given.vectors; vectors.rows > 0 && vectors.columns > 0) {
    checkVectors("The near null space", vectors, rows, vectors.columns);
    keep(executor, "The near null space", vectors, values_);
    vectors_ = vectors.columns;
    points_ = dimension_ = 0;
  } else if (const auto& points = given.coordinates; points.rows > 0 && points.columns > 0) {
    if (points.columns > 3 || rows % points.rows != 0 || rows / points.rows > largestNode || rows == 0) {
      throw InvalidArgument("The coordinates are " + to_string(points.rows) + " by " + to_string(points.columns) +
                            ". They need 1 to 3 columns, and a row for each node of 1 to " + to_string(largestNode) +
                            " unknowns, of which the matrix has " + to_string(rows) + ".");
    }
    keep(executor, "The array of coordinates", points, coordinates_);
    points_ = points.rows;
    dimension_ = points.columns;
    vectors_ = 0;
  }
}

template <class T>
void Motions<T>::write(const PreparedMatrix<T>& matrix, const Nodes& nodes, const MotionShape& shape, T* basis) const {
  const Pattern& pattern = matrix.pattern();
  forEach(matrix.executor(), pattern.rows,
          RowWriter<T>{rowsOf(pattern, matrix.values()), pattern.diagonal.data(), nodes.view(), shape,
                       vectors_ > 0 ? values_.data() : nullptr, coordinates_.data(), points_, basis});
}

#define INSTANTIATE(T) template class Motions<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
