// Backward Euler for the heat equation, with a step that doubles. The matrix I / dt + L changes its values each time,
// but not its pattern, so it is analyzed once.
#include <Trigon/Solvers.hpp>

#include "model.hpp"

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  const auto parameters = example::parameters(argc, argv);
  const int side = parameters->get<int>("Side");
  auto a = example::laplacian(side);
  const auto temperature = example::filled(*a, 1);
  const auto b = example::filled(*a, 0);

  const auto name = parameters->get<std::string>("Solver");
  const auto solver = Trigon::createSolver<Tpetra::CrsMatrix<double>, Tpetra::MultiVector<double>>(name, a);
  solver->symbolicFactorization();
  double step = parameters->get<double>("First Step");
  for (int k = 0; k < parameters->get<int>("Steps"); ++k, step *= 2) {
    a = example::laplacian(side, 4 + 1 / step);
    b->scale(1 / step, *temperature);
    solver->setA(a, Amesos2::SYMBFACT);
    solver->numericFactorization().solve(temperature.get(), b.get());
  }

  solver->printTiming(*Teuchos::fancyOStream(Teuchos::rcpFromRef(std::cout)));
  return example::report(solver->description(), *a, *temperature, *b);
}
