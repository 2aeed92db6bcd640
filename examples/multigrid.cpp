// MueLu with Trigon's coarse solver. One call makes the name known; the rest is in the parameter file.
#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <Trigon/Register.hpp>

#include "belos_cg.hpp"

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  Trigon::registerSolvers();
  const auto parameters = example::parameters(argc, argv);
  const auto a = example::laplacian(parameters->get<int>("Side"));

  const auto cycle =
      MueLu::CreateTpetraPreconditioner(Teuchos::RCP<Tpetra::Operator<double>>(a), parameters->sublist("MueLu"));
  const int status = example::iterate(a, cycle, *parameters);

  // MueLu takes KLU in silence for a name that it does not know. Trigon's timers show that it did not.
  Teuchos::TimeMonitor::summarize(std::cout, false, true, false, Teuchos::Union, "Trigon");
  return status;
}
