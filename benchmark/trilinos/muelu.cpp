// trigon-bench-muelu MATRIX COARSE_SOLVER...: times a two-level MueLu under Belos CG with each coarse solver. It prints
// one JSON object a line.
#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <cstdio>

#include "Trigon/Register.hpp"
#include "Trigon/Solvers.hpp"
#include "support.hpp"

namespace Trigon::benchmark {
namespace {

void timeCoarseSolver(const System<double>& system, const std::string& name, bool reported) {
  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;
  auto list = Teuchos::ParameterList()
                  .set("verbosity", "none")
                  .set("max levels", 2)
                  .set("reuse: type", "RP")
                  .set("smoother: type", "CHEBYSHEV")
                  .set("coarse: type", name);
  const auto ourSolves = Teuchos::TimeMonitor::getNewCounter(name + ": solve");
  Teuchos::RCP<MueLu::TpetraOperator<double>> cycle;
  const double setUp =
      milliseconds([&] { cycle = MueLu::CreateTpetraPreconditioner(Teuchos::RCP<Operator>(system.a), list); });
  const double again = milliseconds([&] { MueLu::ReuseTpetraPreconditioner(system.a, *cycle); });

  const auto problem = Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(system.a, system.x, system.b));
  problem->setLeftPrec(cycle);
  problem->setProblem();
  Belos::PseudoBlockCGSolMgr<double, Vectors, Operator> cg(problem, Teuchos::parameterList());
  const double solve = milliseconds([&] { cg.solve(); });
  system.check(Answer::iterated);
  if (isDirectSolver(name) && ourSolves->numCalls() == 0) throw std::runtime_error("MueLu did not use " + name);

  const auto levels = cycle->GetHierarchy();
  const auto coarse = levels->GetLevel(levels->GetNumLevels() - 1)
                          ->Get<Teuchos::RCP<Xpetra::Matrix<double, int, tpetra::GlobalId>>>("A");
  if (!reported || system.a->getComm()->getRank() != 0) return;
  std::printf(
      R"({"matrix": "%s", "coarse_rows": %zu, "coarse_solver": "%s", "setup_ms": %.1f, "second_setup_ms": %.1f, )"
      R"("iterations": %d, "solve_ms": %.1f})"
      "\n",
      system.name.c_str(), coarse->getGlobalNumRows(), name.c_str(), setUp, again, cg.getNumIters(), solve);
  std::fflush(stdout);
}

}  // namespace
}  // namespace Trigon::benchmark

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  if (argc < 3) {
    std::fputs("usage: trigon-bench-muelu MATRIX COARSE_SOLVER...\n", stderr);
    return 2;
  }
  Trigon::registerSolvers();
  // A small problem goes first, so that starting CUDA and loading libraries are in nobody's times.
  for (const bool reported : {false, true}) {
    const Trigon::benchmark::System<double> system(reported ? argv[1] : "lap2d-100");
    for (int k = 2; k < argc; ++k) {
      Trigon::releaseSpareSolvers();
      Trigon::benchmark::timeCoarseSolver(system, argv[k], reported);
    }
  }
}
