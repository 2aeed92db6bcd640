// Linear elasticity on the tetrahedra of a Nastran deck.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>

#include "tools/gallery/families.hpp"
#include "tools/io/files.hpp"

namespace Trigon::gallery {
namespace {

using Vector = std::array<double, 3>;

struct Mesh {
  std::vector<Vector> points;
  std::vector<std::vector<int>> cells;  ///< four corners, and perhaps the middles of six edges
  std::vector<bool> held;               ///< three for each point; so are all of a point in no cell
};

/// The cards of free-field format, whose lines may continue on the next after a comma.
std::vector<std::vector<std::string>> readCards(io::LineReader& file) {
  std::vector<std::vector<std::string>> cards;
  while (const auto line = file.next()) {
    const bool continues = !cards.empty() && line->substr(0, 1) == ",";
    std::vector<std::string>& card = continues ? cards.back() : cards.emplace_back();
    for (std::size_t begin = continues ? 1 : 0, end = 0; begin < line->size(); begin = end + 1) {
      end = std::min(line->find_first_of(",\r", begin), line->size());
      card.emplace_back(line->substr(begin, end - begin));
    }
    while (!card.empty() && card.back().empty()) card.pop_back();
  }
  return cards;
}

Mesh readMesh(const std::string& path) {
  io::LineReader file(path);
  const auto cards = readCards(file);
  Mesh mesh;
  std::unordered_map<std::string, int> numbers;
  for (const auto& card : cards) {
    if (card.size() < 6 || card[0] != "GRID") continue;
    numbers[card[1]] = static_cast<int>(mesh.points.size());
    mesh.points.push_back({std::stod(card[3]), std::stod(card[4]), std::stod(card[5])});
  }
  const auto point = [&](const std::string& id) {
    const auto found = numbers.find(id);
    if (found == numbers.end()) file.failInFile("there is no GRID " + id);
    return found->second;
  };
  mesh.held.resize(3 * mesh.points.size());
  for (const auto& card : cards) {
    if (card.size() >= 4 && card[0] == "SPC") {
      for (int axis = 0; axis < 3; ++axis) {
        if (card[3].find(static_cast<char>('1' + axis)) != std::string::npos)
          mesh.held[3 * point(card[2]) + axis] = true;
      }
    } else if ((card.size() == 7 || card.size() == 13) && card[0] == "CTETRA") {
      std::transform(card.begin() + 3, card.end(), std::back_inserter(mesh.cells.emplace_back()), point);
    }
  }
  if (mesh.cells.empty()) file.failInFile("there is no CTETRA in free-field format");
  std::vector<bool> used(mesh.points.size());
  for (const std::vector<int>& cell : mesh.cells) {
    for (const int node : cell) used[node] = true;
  }
  for (std::size_t k = 0; k < mesh.held.size(); ++k) mesh.held[k] = mesh.held[k] || !used[k / 3];
  return mesh;
}

/// The gradients of a cell's shape functions at four Gauss points, times the roots of their weights. Edges are
/// straight.
class Gradients {
 public:
  Gradients(const Mesh& mesh, const std::vector<int>& cell) {
    std::array<Vector, 3> side{};
    for (int k = 0; k < 9; ++k) side[k / 3][k % 3] = mesh.points[cell[k / 3 + 1]][k % 3] - mesh.points[cell[0]][k % 3];
    std::array<Vector, 4> linear{};
    for (int k = 0; k < 9; ++k) {
      const Vector& u = side[(k / 3 + 1) % 3];
      const Vector& v = side[(k / 3 + 2) % 3];
      linear[k / 3 + 1][k % 3] = u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3];
      linear[0][k % 3] -= linear[k / 3 + 1][k % 3];
    }
    const double determinant = side[0][0] * linear[1][0] + side[0][1] * linear[1][1] + side[0][2] * linear[1][2];
    const double weight = std::sqrt(std::abs(determinant) / 24) / determinant;

    constexpr std::array<std::array<int, 2>, 6> edges{{{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}}};
    const auto share = [](int corner, int at) { return (5 + (corner == at ? 3 : -1) * std::sqrt(5.0)) / 20; };
    for (int at = 0; at < 4; ++at) {
      for (int axis = 0; axis < 3; ++axis) {
        for (int a = 0; a < 4; ++a)
          values_[a][axis][at] = weight * linear[a][axis] * (cell.size() == 4 ? 1 : 4 * share(a, at) - 1);
        for (int e = 0; e < 6; ++e) {
          const auto [a, b] = edges[e];
          values_[4 + e][axis][at] = 4 * weight * (share(a, at) * linear[b][axis] + share(b, at) * linear[a][axis]);
        }
      }
    }
  }

  /// The stiffness between axis i of node a and axis j of node b, for a Young's modulus of 1 and a Poisson's ratio of
  /// 0.3.
  double stiffness(int a, int i, int b, int j) const {
    constexpr double lambda = 0.3 / (1.3 * 0.4);
    constexpr double mu = 1 / 2.6;
    const double trace = i == j ? integral(a, 0, b, 0) + integral(a, 1, b, 1) + integral(a, 2, b, 2) : 0;
    return lambda * integral(a, i, b, j) + mu * (integral(a, j, b, i) + trace);
  }

 private:
  double integral(int a, int i, int b, int j) const {
    return std::inner_product(values_[a][i].begin(), values_[a][i].end(), values_[b][j].begin(), 0.0);
  }

  std::array<std::array<std::array<double, 4>, 3>, 10> values_{};
};

}  // namespace

io::Matrix<double> cadPart(const std::string& path) {
  const Mesh mesh = readMesh(path);
  std::vector<std::vector<int>> cellsAt(mesh.points.size());
  for (int c = 0; c < static_cast<int>(mesh.cells.size()); ++c) {
    for (const int node : mesh.cells[c]) cellsAt[node].push_back(c);
  }
  io::Matrix<double> a;
  std::vector<int> rowOf(mesh.held.size());
  for (std::size_t k = 0; k < rowOf.size(); ++k) rowOf[k] = mesh.held[k] ? -1 : a.rows++;

  for (int node = 0; node < static_cast<int>(cellsAt.size()); ++node) {
    std::map<int, std::array<double, 9>> blocks;
    for (const int c : cellsAt[node]) {
      const std::vector<int>& cell = mesh.cells[c];
      const Gradients gradients(mesh, cell);
      const auto own = static_cast<int>(std::find(cell.begin(), cell.end(), node) - cell.begin());
      for (int other = 0; other < static_cast<int>(cell.size()); ++other) {
        std::array<double, 9>& block = blocks[cell[other]];
        for (int k = 0; k < 9; ++k) block[k] += gradients.stiffness(own, k / 3, other, k % 3);
      }
    }
    for (int i = 0; i < 3; ++i) {
      if (rowOf[3 * node + i] < 0) continue;
      for (const auto& [other, block] : blocks) {
        for (int j = 0; j < 3; ++j) {
          if (rowOf[3 * other + j] < 0) continue;
          a.columns.push_back(rowOf[3 * other + j]);
          a.values.push_back(block[3 * i + j]);
        }
      }
      a.offsets.push_back(static_cast<int>(a.entries()));
    }
  }
  return a;
}

std::vector<int> cadAxes(const std::string& path) {
  const Mesh mesh = readMesh(path);
  std::vector<int> axes;
  for (std::size_t k = 0; k < mesh.held.size(); ++k) {
    if (!mesh.held[k]) axes.push_back(static_cast<int>(k % 3));
  }
  return axes;
}

io::Vectors<double> cadPoints(const std::string& path) {
  const Mesh mesh = readMesh(path);
  io::Vectors<double> points{static_cast<int>(std::count(mesh.held.begin(), mesh.held.end(), false)), 3};
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t k = 0; k < mesh.held.size(); ++k) {
      if (!mesh.held[k]) points.values.push_back(mesh.points[k / 3][axis]);
    }
  }
  return points;
}

}  // namespace Trigon::gallery
