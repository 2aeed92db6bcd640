// Finite element matrices as applications assemble them, and the ways in which they are hard.
#pragma once

#include <array>

#include "support.hpp"
#include "tools/gallery/gallery.hpp"

namespace Trigon::test {

struct Model {
  int rows = 0;
  Entries entries;
  int nullity = 0;
  std::vector<std::array<double, 2>> points;  ///< of a plate's nodes
};

class Models {
 public:
  explicit Models(unsigned seed) : random_(seed) {}

  int between(int least, int most) { return std::uniform_int_distribution<int>(least, most)(random_); }
  double uniform(double least, double most) { return std::uniform_real_distribution<double>(least, most)(random_); }

  /// Diffusion (1 unknown a node) or plane elasticity (2) on linear triangles of a distorted grid, with nothing held. A
  /// disc in the middle is `contrast` times stiffer.
  Model plate(int nx, int ny, int unknowns, double contrast = 1) {
    std::vector<std::array<double, 2>> points;
    for (int i = 0; i < nx * ny; ++i)
      points.push_back(
          {i % nx + uniform(-0.25, 0.25), i / nx + uniform(-0.25, 0.25)});  // NOLINT(bugprone-integer-division)
    Model model{nx * ny * unknowns, {}, unknowns == 1 ? 1 : 3, points};
    for (int corner = 0; corner < nx * (ny - 1); ++corner) {
      if (corner % nx == nx - 1) continue;
      const bool inside = std::hypot(points[corner][0] / nx - 0.45, points[corner][1] / ny - 0.45) < 0.25;
      for (const int third : {corner + 1, corner + nx}) {
        addTriangle(model.entries, points, {corner, third, corner + nx + 1}, unknowns, inside ? contrast : 1);
      }
    }
    return model;
  }

  /// Steel beams in a plane, each with two displacements and a rotation at its ends, on one pin.
  Model frame(int beams) {
    Model model{3 * (beams + 1), {}, 3};
    for (int beam = 0; beam < beams; ++beam) {
      const double length = uniform(2, 6);
      const Exact along = std::polar(1.0, uniform(-1.5, 1.5));
      const double c = along.real() / length;
      const double s = along.imag() / length;
      const double bending = 2.1e11 * uniform(2e-5, 2e-4) / length;
      // Stretching, and the sum and the difference of the ends' rotations against the chord.
      const std::array<std::array<double, 6>, 3> strains{
          {{-c, -s, 0, c, s, 0}, {-2 * s, 2 * c, 1, 2 * s, -2 * c, 1}, {0, 0, 1, 0, 0, -1}}};
      const std::array<double, 3> moduli{2.1e11 * uniform(2e-3, 1e-2) * length, 3 * bending, bending};
      for (int k = 0; k < 3 * 36; ++k) {
        model.entries[{3 * beam + k % 6, 3 * beam + k / 6 % 6}] +=
            moduli[k / 36] * (strains[k / 36][k % 6] * strains[k / 36][k / 6 % 6]);
      }
    }
    return pinned(model, 2);
  }

  /// A free chain of springs, each `ratio` times as stiff as the last. Its null vector decays, so no pivot is small.
  static Model gradedChain(int rows, double ratio) {
    Model model{rows, {}, 1};
    for (int i = 1; i < rows; ++i) {
      const double spring = std::pow(ratio, i - rows / 2.0);
      couple(model.entries, i, i - 1, -spring);
      for (const int end : {i - 1, i}) model.entries[{end, end}] += spring;
    }
    return model;
  }

  /// Removes the first unknowns.
  static Model pinned(const Model& free, int count) {
    Model model{free.rows - count, {}, std::max(0, free.nullity - count)};
    for (const auto& [at, value] : free.entries) {
      if (std::min(at.first, at.second) >= count) model.entries[{at.first - count, at.second - count}] = value;
    }
    return model;
  }

  /// Both, side by side and not coupled.
  static Model beside(Model first, const Model& second) {
    for (const auto& [at, value] : second.entries)
      first.entries[{at.first + first.rows, at.second + first.rows}] = value;
    return {first.rows + second.rows, std::move(first.entries), first.nullity + second.nullity};
  }

  /// D A D^H for units of up to so many powers of ten either way. If Scalar is complex, they have phases.
  template <class Scalar>
  Model inUnits(Model model, double decades) {
    std::vector<std::complex<long double>> units;
    for (int i = 0; i < model.rows; ++i) {
      units.push_back(
          std::polar<long double>(std::pow(10.0, uniform(-decades, decades)), isComplex<Scalar> ? uniform(0, 6) : 0));
    }
    for (auto& [at, value] : model.entries) {
      value = Exact(units[at.first] * std::conj(units[at.second]) * std::complex<long double>(value));
      if (at.first == at.second) value = value.real();
    }
    return model;
  }

  /// One of the singular families, of up to about `rows` rows.
  template <class Scalar>
  Model singular(int rows) {
    const bool single = sizeof(RealOf<Scalar>) == 4;
    const int side = static_cast<int>(std::sqrt(rows));
    const int nx = between(3, side);
    const int ny = between(3, side);
    const double contrast = std::pow(10.0, between(0, 1) * uniform(0, single ? 2 : 8));
    const int kind = between(0, 4);
    const Model model = kind == 0   ? plate(nx, ny, 1, contrast)
                        : kind == 1 ? plate(nx, ny / 2 + 2, 2, contrast)
                        : kind == 2 ? pinned(plate(nx, ny / 2 + 2, 2, contrast), 2)
                        : kind == 3 ? frame(between(1, single ? 2 : 12))
                                    : gradedChain(between(20, single ? 50 : 200), uniform(0.4, 2.5));
    return inUnits<Scalar>(model, between(0, 1) * (single ? 2 : 20));
  }

 private:
  static void addTriangle(Entries& entries, const std::vector<std::array<double, 2>>& points, std::array<int, 3> nodes,
                          int unknowns, double modulus) {
    std::array<std::array<double, 2>, 3> gradient{};
    for (int a = 0; a < 3; ++a) {
      const auto& from = points[nodes[(a + 1) % 3]];
      const auto& to = points[nodes[(a + 2) % 3]];
      gradient[a] = {from[1] - to[1], to[0] - from[0]};
    }
    const double weight = modulus / std::abs(2 * (gradient[0][0] * gradient[1][1] - gradient[0][1] * gradient[1][0]));
    for (int row = 0; row < 3 * unknowns; ++row) {
      for (int column = 0; column < 3 * unknowns; ++column) {
        const auto& g = gradient[row / unknowns];
        const auto& h = gradient[column / unknowns];
        const int i = row % unknowns;
        const int j = column % unknowns;
        const double elastic = unknowns == 1 ? 0 : 1.5 * (g[i] * h[j]) + g[j] * h[i];
        entries[{nodes[row / unknowns] * unknowns + i, nodes[column / unknowns] * unknowns + j}] +=
            weight * (elastic + (i == j ? g[0] * h[0] + g[1] * h[1] : 0));
      }
    }
  }

  std::mt19937 random_;
};

/// Replaces a row by this diagonal entry, and leaves its column.
inline void makeBoundaryRow(Entries& entries, int row, Exact diagonal) {
  for (auto at = entries.lower_bound({row, 0}); at != entries.end() && at->first.first == row; ++at) at->second = 0;
  entries[{row, row}] = diagonal;
}

/// The 5-point Laplacian with no flux through its edges. Held at 0 on the left and 1 on the right, x is linear.
inline Entries freeGrid(int side, double coefficient = 1) {
  Entries entries;
  for (const auto& [at, value] : grid(side, side)) {
    if (at.first == at.second) continue;
    entries[at] = -coefficient;
    entries[{at.first, at.first}] += coefficient;
  }
  return entries;
}

template <class Scalar>
Matrix<Scalar> fromGallery(const std::string& name) {
  io::Matrix<Scalar> made = gallery::make<Scalar>(name);
  Matrix<Scalar> a(0, {});
  std::tie(a.rows, a.offsets, a.columns, a.values) = std::tie(made.rows, made.offsets, made.columns, made.values);
  return a;
}

/// How many cases a random test draws for each scalar and device. TRIGON_RANDOM_CASES overrides it.
inline int randomCases(int usual) {
  const char* asked = std::getenv("TRIGON_RANDOM_CASES");
  return asked != nullptr ? std::stoi(asked) : usual;
}

}  // namespace Trigon::test
