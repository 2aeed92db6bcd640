#include "tools/gallery/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "tools/io/assemble.hpp"

namespace Trigon::gallery {
namespace {

using Edges = std::vector<std::pair<int, int>>;

int below(std::mt19937& random, std::size_t bound) { return static_cast<int>(random() % bound); }

/// The 7-point stencil on `points` points, numbered along x, then y, then z.
Edges grid(int nx, int ny, int points) {
  Edges edges;
  for (int i = 0; i < points; ++i) {
    if (i % nx > 0) edges.emplace_back(i, i - 1);
    if (i / nx % ny > 0) edges.emplace_back(i, i - nx);
    if (i / nx >= ny) edges.emplace_back(i, i - nx * ny);
  }
  return edges;
}

Edges withDenseRows(Edges edges, int rows, int dense) {
  for (int hub = std::max(0, rows - dense); hub < rows; ++hub) {
    for (int i = 0; i < hub; ++i) edges.emplace_back(hub, i);
  }
  return edges;
}

Edges components(int rows) {
  Edges edges = grid(2, rows, rows);
  const auto crosses = [](const auto& edge) { return edge.first / 10 != edge.second / 10; };
  edges.erase(std::remove_if(edges.begin(), edges.end(), crosses), edges.end());
  return edges;
}

/// Each vertex joins two earlier ones, drawn in proportion to their degrees.
Edges powerLaw(int rows) {
  std::mt19937 random(rows);
  Edges edges;
  if (rows > 1) edges.emplace_back(1, 0);
  for (int i = 2; i < rows; ++i) {
    for (int k = 0; k < 2; ++k) {
      const auto [a, b] = edges[below(random, edges.size() - k)];
      edges.emplace_back(i, random() % 2 == 0 ? a : b);
    }
  }
  return edges;
}

/// The points within the holes stay, without edges.
Edges sponge(int rows) {
  const int side = static_cast<int>(std::ceil(std::cbrt(rows)));
  std::mt19937 random(rows);
  std::vector<bool> hollow(rows);
  for (int hole = 0; hole < 30; ++hole) {
    const std::array center{below(random, side), below(random, side), below(random, side)};
    for (int i = 0; i < rows; ++i) {
      const std::array point{i % side, i / side % side, i / side / side};
      if (std::hypot(point[0] - center[0], point[1] - center[1], point[2] - center[2]) < 0.18 * side) hollow[i] = true;
    }
  }
  Edges edges = grid(side, side, rows);
  const auto gone = [&](const auto& edge) { return hollow[edge.first] || hollow[edge.second]; };
  edges.erase(std::remove_if(edges.begin(), edges.end(), gone), edges.end());
  return edges;
}

Edges blocks(int rows) {
  std::mt19937 random(rows);
  std::vector<int> first{0};
  while (first.back() < rows) first.push_back(std::min(rows, first.back() + 1 + below(random, 4)));
  const int points = static_cast<int>(first.size()) - 1;
  Edges links = grid(1 + static_cast<int>(std::sqrt(points)), points, points);
  for (int p = 0; p < points; ++p) links.emplace_back(p, p);
  Edges edges;
  for (const auto& [p, q] : links) {
    for (int i = first[p]; i < first[p + 1]; ++i) {
      for (int j = first[q]; j < std::min(i, first[q + 1]); ++j) edges.emplace_back(i, j);
    }
  }
  return edges;
}

struct Shape {
  const char* name;
  Edges (*generate)(int rows);
};

constexpr std::array<Shape, 9> shapes{{
    {"path", [](int rows) { return grid(1, 1, rows); }},
    {"star", [](int rows) { return withDenseRows({}, rows, 1); }},
    {"arrow",
     [](int rows) { return withDenseRows(grid(1 + static_cast<int>(std::sqrt(rows)), rows, rows - 10), rows, 10); }},
    {"diagonal", [](int /*rows*/) { return Edges(); }},
    {"components", components},
    {"powerlaw", powerLaw},
    {"beam", [](int rows) { return grid(6, 6, rows); }},
    {"sponge", sponge},
    {"blocks", blocks},
}};

Edges edgesOf(const std::string& name, int rows) {
  for (const Shape& shape : shapes) {
    if (name == shape.name) return shape.generate(rows);
  }
  throw InvalidArgument("there is no shape named \"" + name + "\"");
}

}  // namespace

std::vector<std::string> shapeNames() {
  std::vector<std::string> names;
  names.reserve(shapes.size());
  for (const Shape& shape : shapes) names.emplace_back(shape.name);
  return names;
}

io::Matrix<double> shape(const std::string& name, int rows) {
  std::vector<io::Entry<double>> entries;
  for (const auto& [i, j] : edgesOf(name, rows)) entries.insert(entries.end(), {{i, j, 1}, {j, i, 1}});
  for (int i = 0; i < rows; ++i) entries.push_back({i, i, 1});
  io::Matrix<double> a = io::assemble(rows, entries);
  std::fill(a.values.begin(), a.values.end(), 1);
  return a;
}

io::Matrix<double> shuffled(const io::Matrix<double>& a, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<int> place(a.rows);
  std::iota(place.begin(), place.end(), 0);
  for (int i = 1; i < a.rows; ++i) std::swap(place[i], place[below(random, i + 1)]);
  std::vector<io::Entry<double>> entries;
  entries.reserve(a.columns.size());
  for (int i = 0; i < a.rows; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
      entries.push_back({place[i], place[a.columns[k]], a.values[k]});
  }
  return io::assemble(a.rows, entries);
}

}  // namespace Trigon::gallery
