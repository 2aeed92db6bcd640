// A direct solve through Amesos2. The parameter file names the solver, which may also be a stock one such as KLU2.
#include <Trigon/Amesos2.hpp>

#include "model.hpp"

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  const auto parameters = example::parameters(argc, argv);
  const auto a = example::laplacian(parameters->get<int>("Side"));
  const auto b = example::filled(*a, 1);
  const auto x = example::filled(*a, 0);
  const auto name = parameters->get<std::string>("Solver");
  using Matrix = Tpetra::CrsMatrix<double>;
  using Vectors = Tpetra::MultiVector<double>;

  const auto solver = Trigon::Amesos2::create<Matrix, Vectors>(name, a, x, b);
  solver->setParameters(example::sublist(*parameters, "Amesos2"));
  solver->symbolicFactorization().numericFactorization().solve();

  return example::report(solver->description(), *a, *x, *b);
}
