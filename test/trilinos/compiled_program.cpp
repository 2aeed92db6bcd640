// A Trilinos program that knows nothing of Trigon. It takes a direct solver's name, and fails unless Teuchos's timers
// show that a solver of that name did the work on every route.
#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Ifpack2_Factory.hpp>
#include <MueLu_CreateTpetraPreconditioner.hpp>

#include "../../examples/model.hpp"

int main(int argc, char** argv) {
  using List = Teuchos::ParameterList;
  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  const std::string name = argv[1];
  const auto a = example::laplacian(20);
  const auto timer = Teuchos::TimeMonitor::getNewCounter(name + ": solve");

  int status = EXIT_SUCCESS;
  const auto solve = [&](const std::string& route, const std::string& solver, const Teuchos::RCP<Operator>& inverse) {
    const auto x = example::filled(*a, 0);
    const auto b = example::filled(*a, 1);
    const auto problem = Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(a, x, b));
    if (!inverse.is_null()) problem->setRightPrec(inverse);
    problem->setProblem();
    const auto manager = Belos::SolverFactory<double, Vectors, Operator>().create(solver, Teuchos::parameterList());
    manager->setProblem(problem);
    int calls = -timer->numCalls();
    manager->solve();
    Teuchos::reduceAll(*a->getComm(), Teuchos::REDUCE_MAX, calls + timer->numCalls(), Teuchos::outArg(calls));
    if (example::report(route, *a, *x, *b) != EXIT_SUCCESS || calls == 0) status = EXIT_FAILURE;
  };
  const auto ifpack2 = [&](const std::string& type, const List& list) {
    const auto inverse = Ifpack2::Factory::create<Tpetra::RowMatrix<double>>(type, a);
    inverse->setParameters(list);
    inverse->initialize();
    inverse->compute();
    solve(type, "GMRES", inverse);
  };

  solve("Belos", name, Teuchos::null);
  ifpack2("SCHWARZ", List().set("subdomain solver name", name).set("schwarz: overlap level", 1));
  ifpack2("AMESOS2", List().set("Amesos2 solver name", name).set("Amesos2", List("Amesos2")));
  ifpack2("BLOCK_RELAXATION", List()
                                  .set("relaxation: container", "SparseAmesos2")
                                  .set("partitioner: local parts", 3)
                                  .set("Amesos2 solver name", name)
                                  .set("Amesos2", List("Amesos2")));
  auto levels = List().set("verbosity", "none").set("coarse: max size", 100).set("coarse: type", name);
  solve("MueLu", "GMRES", MueLu::CreateTpetraPreconditioner(Teuchos::RCP<Operator>(a), levels));
  return status;
}
