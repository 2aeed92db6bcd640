// CG, a triangular solve and the building blocks, from the core alone.
#include <Trigon/core/algebra.hpp>
#include <Trigon/core/conjugate_gradient.hpp>
#include <Trigon/core/triangular_solver.hpp>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <vector>

int main() {
  const std::vector<int> offsets{0, 2, 5, 7};
  const std::vector<int> columns{0, 1, 0, 1, 2, 1, 2};
  const std::vector<double> values{2, -1, -1, 2, -1, -1, 2};
  const Trigon::core::CsrView<double> a{{3, 7, offsets.data(), columns.data()}, values.data()};
  std::vector<double> b{0, 0, 4};
  std::vector<double> x(3);
  std::vector<double> y(3);

  try {
    Trigon::core::ConjugateGradient<double> cg;
    cg.setMatrix(a);
    const Trigon::core::CgResult result = cg.solve({b.data(), 3}, {x.data(), 3}).front();

    Trigon::core::TriangularSolver<double> lower(Trigon::core::Triangle::lower);
    lower.setMatrix(a);
    lower.solve({b.data(), 3}, {y.data(), 3}, Trigon::core::Mode::transpose);

    Trigon::core::Algebra<double> algebra;
    algebra.multiply(-1.0, a, {x.data(), 3}, 1.0, {b.data(), 3});
    const double residual = algebra.norm({b.data(), 3});

    std::cout << cg.describe() << '\n' << toString(result.status) << ", residual " << residual << '\n';
    return residual < 1e-7 && std::abs(y[0] - 0.5) < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const Trigon::Error& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
