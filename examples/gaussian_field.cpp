// A Gaussian field with the precision matrix Q: a sample, its likelihood, and the variance of each node.
#include <Trigon/core/factorization.hpp>
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>

#include "grid.hpp"

int main() try {
  const example::Grid q(100, 0.5);
  const int n = q.rows;
  std::vector<double> noise(n);
  std::mt19937 random(1);
  std::generate(noise.begin(), noise.end(), [&] { return std::normal_distribution<double>()(random); });
  const auto squareOf = [](const std::vector<double>& x) {
    return std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
  };
  std::vector<double> sample(n);
  std::vector<double> variances(n);

  Trigon::core::Factorization<double> solver("Trigon_Cholesky");
  solver.factor(q.view());
  solver.backwardSolve({noise.data(), n}, {sample.data(), n});  // its covariance is the inverse of Q
  const double logLikelihood = (solver.logDeterminant().logModulus - squareOf(noise) - n * std::log(2 * M_PI)) / 2;
  solver.inverseDiagonal({variances.data(), n});

  const double expected = std::accumulate(variances.begin(), variances.end(), 0.0) / n;
  std::cout << "log-likelihood " << logLikelihood << ", mean variance " << expected << ", in the sample "
            << squareOf(sample) / n << '\n';
  return std::abs(squareOf(sample) / n / expected - 1) < 0.1 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
