// A complex Hermitian system: a Laplacian whose horizontal couplings carry a phase, as in a magnetic vector potential.
// It needs a Trilinos with std::complex<double>.
#include <Trigon/Solvers.hpp>
#include <complex>

#include "model.hpp"

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  const auto parameters = example::parameters(argc, argv);
  const std::complex<double> east = -std::polar(1.0, parameters->get<double>("Phase"));
  const auto a = example::laplacian<std::complex<double>>(parameters->get<int>("Side"), 4, east);
  const auto b = example::filled(*a, 1);
  const auto x = example::filled(*a, 0);

  const auto inverse = Trigon::createInverse(a, parameters->get<std::string>("Solver"));
  inverse->apply(*b, *x);

  return example::report(inverse->description(), *a, *x, *b);
}
