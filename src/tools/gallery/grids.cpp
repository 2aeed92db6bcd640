#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "tools/gallery/families.hpp"

namespace Trigon::gallery {
namespace {

using Point = std::array<int, 3>;
using Block = std::array<std::array<double, 3>, 3>;
using ElementMatrix = std::array<std::array<Block, 8>, 8>;

/// Calls visit for each point of the box from `low` to `high` inclusive, the last coordinate fastest.
template <class Visit>
void forEachPoint(const Point& low, const Point& high, Visit visit) {
  for (int z = low[0]; z <= high[0]; ++z) {
    for (int y = low[1]; y <= high[1]; ++y) {
      for (int x = low[2]; x <= high[2]; ++x) visit(Point{z, y, x});
    }
  }
}

int cornerOf(const Point& node, const Point& element) {
  return 4 * (node[0] - element[0]) + 2 * (node[1] - element[1]) + node[2] - element[2];
}

/// The gradient of a corner's shape function at one of the eight Gauss points of the unit cube.
std::array<double, 3> gradient(int corner, int gaussPoint) {
  const auto sign = [](int index, int axis) { return (index >> (2 - axis) & 1) != 0 ? 1.0 : -1.0; };
  const auto shape = [&](int axis) { return (1 + sign(corner, axis) * sign(gaussPoint, axis) / std::sqrt(3.0)) / 2; };
  return {sign(corner, 0) * shape(1) * shape(2), sign(corner, 1) * shape(2) * shape(0),
          sign(corner, 2) * shape(0) * shape(1)};
}

ElementMatrix elementStiffness() {
  constexpr double poisson = 0.3;
  constexpr double lambda = poisson / ((1 + poisson) * (1 - 2 * poisson));
  constexpr double mu = 1 / (2 * (1 + poisson));
  ElementMatrix stiffness{};
  forEachPoint({0, 0, 0}, {7, 7, 7}, [&](const Point& indices) {
    const auto [gaussPoint, a, b] = indices;
    const auto g = gradient(a, gaussPoint);
    const auto h = gradient(b, gaussPoint);
    const double dot = g[0] * h[0] + g[1] * h[1] + g[2] * h[2];
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        stiffness[a][b][i][j] += (lambda * (g[i] * h[j]) + mu * (g[j] * h[i]) + (i == j ? mu * dot : 0)) / 8;
      }
    }
  });
  return stiffness;
}

/// The sum over the elements that hold both nodes.
Block coupling(const ElementMatrix& stiffness, const Point& elements, const Point& p, const Point& q) {
  Point low{};
  Point high{};
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = std::max({p[axis] - 1, q[axis] - 1, 0});
    high[axis] = std::min({p[axis], q[axis], elements[axis] - 1});
  }
  Block sum{};
  forEachPoint(low, high, [&](const Point& element) {
    const Block& term = stiffness[cornerOf(p, element)][cornerOf(q, element)];
    for (int k = 0; k < 9; ++k) sum[k / 3][k % 3] += term[k / 3][k % 3];
  });
  return sum;
}

io::Matrix<double> reserved(int rows, int entriesPerRow) {
  io::Matrix<double> a;
  a.rows = rows;
  a.columns.reserve(static_cast<std::size_t>(rows) * entriesPerRow);
  a.values.reserve(a.columns.capacity());
  return a;
}

void append(io::Matrix<double>& a, int column, double value) {
  a.columns.push_back(column);
  a.values.push_back(value);
}

void endRow(io::Matrix<double>& a) { a.offsets.push_back(static_cast<int>(a.entries())); }

}  // namespace

io::Matrix<double> laplacian(int side, int dimensions) {
  std::vector<int> strides{1};
  for (int axis = 0; axis < dimensions; ++axis) strides.push_back(strides.back() * side);
  io::Matrix<double> a = reserved(strides.back(), 2 * dimensions + 1);
  for (int row = 0; row < a.rows; ++row) {
    for (int axis = dimensions - 1; axis >= 0; --axis) {
      if (row / strides[axis] % side > 0) append(a, row - strides[axis], -1);
    }
    append(a, row, 2 * dimensions);
    for (int axis = 0; axis < dimensions; ++axis) {
      if (row / strides[axis] % side < side - 1) append(a, row + strides[axis], -1);
    }
    endRow(a);
  }
  return a;
}

io::Matrix<double> layeredLShape(int side) {
  const int half = (side + 1) / 2;
  const auto inside = [&](const Point& p) {
    return *std::min_element(p.begin(), p.end()) >= 0 && *std::max_element(p.begin(), p.end()) < side &&
           (p[1] < half || p[2] < half);
  };
  const int rowsInPlane = half * side + (side - half) * half;
  const auto rowOf = [&](const Point& p) {
    return p[0] * rowsInPlane + std::min(p[1], half) * side + std::max(p[1] - half, 0) * half + p[2];
  };
  const auto coefficient = [&](const Point& p) { return (5 * p[0] + p[1]) / side % 2 == 0 ? 1.0 : 1e-3; };
  io::Matrix<double> a = reserved(side * rowsInPlane, 7);
  forEachPoint({0, 0, 0}, {side - 1, side - 1, side - 1}, [&](const Point& p) {
    if (!inside(p)) return;
    double sum = p[0] == 0 ? 2 * coefficient(p) : 0;
    const auto couple = [&](int axis, int step) {
      Point q = p;
      q[axis] += step;
      if (!inside(q)) return;
      const double weight = (axis == 2 ? 0.2 : 2) / (1 / coefficient(p) + 1 / coefficient(q));
      append(a, rowOf(q), -weight);
      sum += weight;
    };
    for (const int axis : {0, 1, 2}) couple(axis, -1);
    const std::size_t diagonal = a.values.size();
    append(a, rowOf(p), 0);
    for (const int axis : {2, 1, 0}) couple(axis, 1);
    a.values[diagonal] = sum;
    endRow(a);
  });
  return a;
}

io::Matrix<double> elasticity(int side, int thickness) {
  const ElementMatrix stiffness = elementStiffness();
  const auto firstRow = [&](const Point& p) { return 3 * (((p[0] - 1) * (side + 1) + p[1]) * (thickness + 1) + p[2]); };
  io::Matrix<double> a = reserved(3 * side * (side + 1) * (thickness + 1), 81);
  std::vector<std::pair<int, Block>> blocks;
  forEachPoint({1, 0, 0}, {side, side, thickness}, [&](const Point& p) {
    blocks.clear();
    forEachPoint({std::max(p[0] - 1, 1), std::max(p[1] - 1, 0), std::max(p[2] - 1, 0)},
                 {std::min(p[0] + 1, side), std::min(p[1] + 1, side), std::min(p[2] + 1, thickness)},
                 [&](const Point& q) {
                   blocks.emplace_back(firstRow(q), coupling(stiffness, {side, side, thickness}, p, q));
                 });
    for (int i = 0; i < 3; ++i) {
      for (const auto& [column, block] : blocks) {
        for (int j = 0; j < 3; ++j) append(a, column + j, block[i][j]);
      }
      endRow(a);
    }
  });
  return a;
}

io::Vectors<double> elasticityPoints(int side, int thickness) {
  io::Vectors<double> points{side * (side + 1) * (thickness + 1), 3};
  for (int axis = 0; axis < 3; ++axis)
    forEachPoint({1, 0, 0}, {side, side, thickness}, [&](const Point& p) { points.values.push_back(p[axis]); });
  return points;
}

}  // namespace Trigon::gallery
