#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tools/gallery/families.hpp"
#include "tools/io/assemble.hpp"

extern "C" {
#include <libqhull_r/libqhull_r.h>
}

namespace Trigon::gallery {
namespace {

using Point = std::array<double, 3>;
using Edge = std::pair<int, int>;

std::vector<Point> randomPointsInMortonOrder(int count, int dimensions) {
  constexpr int bits = 10;
  std::mt19937_64 random(count);
  std::vector<std::pair<std::int64_t, Point>> keyed(count);
  for (auto& [key, point] : keyed) {
    for (int axis = 0; axis < dimensions; ++axis) {
      // Unlike the standard distributions, this gives the same points with every library.
      point[axis] = std::ldexp(static_cast<double>(random() >> 11), -53);
      const auto cell = static_cast<std::int64_t>(std::ldexp(point[axis], bits));
      for (int bit = 0; bit < bits; ++bit) key |= (cell >> bit & 1) << (bit * dimensions + axis);
    }
  }
  std::sort(keyed.begin(), keyed.end());
  std::vector<Point> points(count);
  std::transform(keyed.begin(), keyed.end(), points.begin(), [](const auto& pair) { return pair.second; });
  return points;
}

void freeQhull(qhT* qh) {
  int pieces = 0;
  int bytes = 0;
  qh_freeqhull(qh, !qh_ALL);
  qh_memfreeshort(qh, &pieces, &bytes);
}

/// Each edge once, as a sorted pair.
std::vector<Edge> delaunayEdges(const std::vector<Point>& points, int dimensions) {
  std::vector<double> coordinates;
  for (const Point& point : points) coordinates.insert(coordinates.end(), point.begin(), point.begin() + dimensions);
  qhT state;
  qh_zero(&state, stderr);
  const std::unique_ptr<qhT, void (*)(qhT*)> qh(&state, freeQhull);
  // Q5 skips the closing search for points outside the hull, which random points do not need.
  std::string command = "qhull d Qbb Qt Q5 Q12 Pp";
  if (qh_new_qhull(qh.get(), dimensions, static_cast<int>(points.size()), coordinates.data(), False, command.data(),
                   nullptr, stderr) != 0) {
    throw std::runtime_error("Qhull could not triangulate the points");
  }
  std::vector<Edge> edges;
  for (const facetT* facet = qh->facet_list; facet->next != nullptr; facet = facet->next) {
    if (facet->upperdelaunay) continue;
    std::array<int, 4> corners{};
    for (int i = 0; i <= dimensions; ++i) {
      corners[i] = qh_pointid(qh.get(), SETelemt_(facet->vertices, i, vertexT)->point);
      for (int j = 0; j < i; ++j) edges.emplace_back(std::minmax(corners[i], corners[j]));
    }
  }
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

double lengthOf(const std::vector<Point>& at, Edge edge) {
  const auto [i, j] = edge;
  return std::hypot(at[i][0] - at[j][0], at[i][1] - at[j][1], at[i][2] - at[j][2]);
}

io::Matrix<double> graphLaplacian(const std::vector<Point>& at, const std::vector<Edge>& edges, int dimensions) {
  const auto points = static_cast<int>(at.size());
  const double spacing = std::pow(points, -1.0 / dimensions);
  std::vector<double> diagonal(points);
  std::vector<io::Entry<double>> entries;
  for (const auto& [i, j] : edges) {
    const double weight = spacing / (lengthOf(at, {i, j}) + 0.1 * spacing);
    entries.push_back({i, j, -weight});
    entries.push_back({j, i, -weight});
    diagonal[i] += weight;
    diagonal[j] += weight;
  }
  for (int i = 0; i < points; ++i) {
    const bool held =
        std::any_of(at[i].begin(), at[i].begin() + dimensions, [&](double x) { return std::min(x, 1 - x) < spacing; });
    entries.push_back({i, i, diagonal[i] + (held ? 1 : 0)});
  }
  return io::assemble(points, entries);
}

}  // namespace

io::Matrix<double> delaunayMesh(int points, int dimensions) {
  const std::vector<Point> at = randomPointsInMortonOrder(points, dimensions);
  return graphLaplacian(at, delaunayEdges(at, dimensions), dimensions);
}

io::Matrix<double> network(int points) {
  const std::vector<Point> at = randomPointsInMortonOrder(points, 2);
  std::vector<std::pair<double, Edge>> candidates;
  for (const Edge& edge : delaunayEdges(at, 2)) candidates.emplace_back(lengthOf(at, edge), edge);
  std::sort(candidates.begin(), candidates.end());

  // Kruskal's algorithm, which leaves about two edges for each point.
  std::vector<int> leader(points);
  std::iota(leader.begin(), leader.end(), 0);
  const auto rootOf = [&](int point) {
    while (leader[point] != point) point = leader[point] = leader[leader[point]];
    return point;
  };
  std::vector<Edge> links;
  int loops = 0;
  for (const auto& [length, edge] : candidates) {
    const int a = rootOf(edge.first);
    const int b = rootOf(edge.second);
    leader[a] = b;
    if (a != b || (++loops % 6 == 0 && loops <= 2 * points)) links.push_back(edge);
  }
  return graphLaplacian(at, links, 2);
}

}  // namespace Trigon::gallery
