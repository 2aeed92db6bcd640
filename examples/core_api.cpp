// The core alone, without Trilinos or MPI. The one argument is a solver's name.
#include <Trigon/core/factorization.hpp>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <vector>

int main(int argc, char** argv) {
  const std::vector<int> offsets{0, 2, 5, 7};
  const std::vector<int> columns{0, 1, 0, 1, 2, 1, 2};
  const std::vector<double> values{2, -1, -1, 2, -1, -1, 2};
  const std::vector<double> b{0, 0, 4};
  std::vector<double> x(3);

  try {
    Trigon::core::Factorization<double> solver(argc > 1 ? argv[1] : "Trigon_Cholesky");
    solver.factor({{3, 7, offsets.data(), columns.data()}, values.data()});
    solver.solve({b.data(), 3}, {x.data(), 3});
    std::cout << solver.describe() << "\nx = " << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
  } catch (const Trigon::Error& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
  return std::hypot(x[0] - 1, x[1] - 2, x[2] - 3) < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
