// The families that a Cholesky factorization cannot take.
#include <array>
#include <cmath>

#include "tools/gallery/families.hpp"
#include "tools/io/assemble.hpp"

namespace Trigon::gallery {
namespace {

constexpr double pi = 3.141592653589793;
constexpr double waveNumber = 2 * pi / 10;

using Entries = std::vector<io::Entry<double>>;

void couple(Entries& entries, int i, int j, double value) {
  entries.insert(entries.end(), {{i, j, value}, {j, i, value}});
}

/// Calls visit(row, column, value) for each entry.
template <class Scalar, class Visit>
void forEachEntry(io::Matrix<Scalar>& a, const Visit& visit) {
  for (int row = 0; row < a.rows; ++row) {
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) visit(row, a.columns[k], a.values[k]);
  }
}

}  // namespace

io::Matrix<double> helmholtz(int side) {
  io::Matrix<double> a = laplacian(side, 3);
  forEachEntry(a, [](int row, int column, double& value) { value -= row == column ? waveNumber * waveNumber : 0; });
  return a;
}

io::Matrix<io::Complex> absorbing(io::Matrix<double> helmholtz) {
  io::Matrix<io::Complex> a = io::convert<io::Complex>(std::move(helmholtz));
  forEachEntry(a, [&](int row, int column, io::Complex& value) {
    const int walls = 7 - (a.offsets[row + 1] - a.offsets[row]);
    if (row == column) value -= 1.0 * walls * std::polar(1.0, waveNumber);
  });
  return a;
}

io::Matrix<double> stokes(int side) {
  // On a unit interval: quadratics against themselves, and linears against quadratics and their derivatives.
  using Three = std::array<double, 3>;
  constexpr std::array<Three, 3> stiffness{
      {{7 / 3.0, -8 / 3.0, 1 / 3.0}, {-8 / 3.0, 16 / 3.0, -8 / 3.0}, {1 / 3.0, -8 / 3.0, 7 / 3.0}}};
  constexpr std::array<Three, 3> mass{
      {{4 / 30.0, 2 / 30.0, -1 / 30.0}, {2 / 30.0, 16 / 30.0, 2 / 30.0}, {-1 / 30.0, 2 / 30.0, 4 / 30.0}}};
  constexpr std::array<Three, 2> mixed{{{1 / 6.0, 1 / 3.0, 0}, {0, 1 / 3.0, 1 / 6.0}}};
  constexpr std::array<Three, 2> derivative{{{-5 / 6.0, 2 / 3.0, 1 / 6.0}, {-1 / 6.0, -2 / 3.0, 5 / 6.0}}};

  const int velocities = 4 * side * (2 * side - 1);
  Entries entries;
  for (int cell = 0; cell < side * side; ++cell) {
    const auto velocity = [&](int node) {
      const int x = 2 * (cell / side) + node / 3;
      const int y = 2 * (cell % side) + node % 3;
      return x == 0 || y == 0 || y == 2 * side ? -1 : 2 * ((x - 1) * (2 * side - 1) + y - 1);
    };
    for (int a = 0; a < 9; ++a) {
      if (velocity(a) < 0) continue;
      for (int b = 0; b < 9; ++b) {
        const double value =
            stiffness[a / 3][b / 3] * mass[a % 3][b % 3] + mass[a / 3][b / 3] * stiffness[a % 3][b % 3];
        for (int axis = 0; axis < 2 && velocity(b) >= 0; ++axis)
          entries.push_back({velocity(a) + axis, velocity(b) + axis, value});
      }
      for (int p = 0; p < 4; ++p) {
        const int pressure = velocities + (cell / side + p / 2) * (side + 1) + cell % side + p % 2;
        couple(entries, pressure, velocity(a), -derivative[p / 2][a / 3] * mixed[p % 2][a % 3] / side);
        couple(entries, pressure, velocity(a) + 1, -mixed[p / 2][a / 3] * derivative[p % 2][a % 3] / side);
      }
    }
  }
  return io::assemble(velocities + (side + 1) * (side + 1), entries);
}

io::Matrix<double> lateKkt(int side) {
  io::Matrix<double> state = laplacian(side, 2);
  const int n = state.rows;
  const double h = 1.0 / (side + 1);
  Entries entries;
  forEachEntry(state, [&](int row, int column, double value) { couple(entries, 2 * n + row, column, value); });
  for (int i = 0; i < n; ++i) {
    // The barrier's curvature is 1e8 where a bound is active and 1e-8 where it is far, with all between on the way.
    const int line = i / side;
    const double shape = std::sin(3 * pi * h * (line + 1)) * std::sin(2 * pi * h * (i % side + 1));
    const auto barrier = [](double excess) { return std::pow(10.0, 8 * std::tanh(20 * excess)); };
    entries.push_back({i, i, h * h + barrier(shape - 0.8)});
    entries.push_back({n + i, n + i, 1e-4 * h * h + barrier(-shape - 0.3)});
    couple(entries, 2 * n + i, n + i, -h * h);
  }
  return io::assemble(3 * n, entries);
}

io::Matrix<double> convectionDiffusion(int side) {
  io::Matrix<double> a = laplacian(side, 3);
  forEachEntry(a, [&](int row, int column, double& value) {
    const int distance = std::abs(column - row);
    const auto coordinate = [&](int stride) { return pi * (row / stride % side + 0.5) / side; };
    const double x = coordinate(1);
    const double y = coordinate(side);
    const double wind = distance == 0      ? 0
                        : distance == 1    ? std::sin(x) * std::cos(y)
                        : distance == side ? -std::cos(x) * std::sin(y)
                                           : 0.25;
    value += (column > row ? 4 : -4) * wind;
  });
  return a;
}

}  // namespace Trigon::gallery
