// Static condensation: a free sheet becomes one spring between two of its corners, and is then pulled.
#include <Trigon/core/factorization.hpp>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "grid.hpp"

int main() try {
  constexpr int side = 41;
  const example::Grid sheet(side, 0);
  const std::vector<int> corners{0, sheet.rows - 1};

  Trigon::core::Factorization<double> solver("Trigon_Direct", {{"Schur rows", corners}});
  solver.factor(sheet.view());
  std::vector<double> complement(4);
  solver.schurComplement({complement.data(), 2, 2});

  // The first corner is held, and the centre is pulled by a unit force.
  const int centre = sheet.rows / 2;
  std::vector<double> force(sheet.rows);
  std::vector<double> x(sheet.rows);
  force[centre] = 1;
  solver.condense({force.data(), sheet.rows}, {x.data(), sheet.rows});
  const double share = x[corners[1]];
  x[corners[0]] = 0;
  x[corners[1]] = share / complement[3];
  solver.expand({force.data(), sheet.rows}, {x.data(), sheet.rows});

  std::cout << "stiffness " << complement[3] << ", each corner carries " << share << ", the centre moves by "
            << x[centre] << '\n';
  const double imbalance = 4 * x[centre] - x[centre - 1] - x[centre + 1] - x[centre - side] - x[centre + side] - 1;
  return std::hypot(share - 0.5, imbalance) < 1e-10 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
