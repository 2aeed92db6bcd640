// trigon-bench-adapters MATRIX...: times each step through the adapters and, on one rank, through the core on the same
// data. It prints one JSON object a line.
#include <cstdio>

#include "Trigon/Solvers.hpp"
#include "Trigon/Views.hpp"
#include "support.hpp"

namespace Trigon::benchmark {
namespace {

template <class Analyze, class Factor, class Solve>
void timeSteps(const std::string& label, const char* interface, Analyze analyze, Factor factor, Solve solve) {
  const double analysis = milliseconds(3, analyze);
  factor();
  const double refactor = milliseconds(7, factor);
  const double application = milliseconds(31, solve);
  if (Tpetra::getDefaultComm()->getRank() != 0) return;
  std::printf(R"({%s, "interface": "%s", "analyze_ms": %.4f, "refactor_ms": %.4f, "solve_ms": %.4f})"
              "\n",
              label.c_str(), interface, analysis, refactor, application);
}

void timeSolver(const std::string& matrix, const System& system, const std::string& name) {
  const int ranks = system.a->getComm()->getSize();
  const std::string label =
      R"("matrix": ")" + matrix + R"(", "solver": ")" + name + R"(", "ranks": )" + std::to_string(ranks);
  const auto check = [&] {
    if (isDirectSolver(name)) system.check();
  };
  if (ranks == 1) {
    core::Factorization<double> core(name, {}, placementOf(driver::Map::execution_space()));
    const auto a = csrView(system.a->getLocalMatrixDevice());
    const auto b = denseView(system.b->getLocalViewDevice(Tpetra::Access::ReadOnly));
    const auto x = denseView(system.x->getLocalViewDevice(Tpetra::Access::ReadWrite));
    timeSteps(
        label, "core", [&] { core.analyze(a.pattern); }, [&] { core.factor(a); }, [&] { core.solve(b, x); });
    check();
  }
  if (isDirectSolver(name)) {
    const auto solver = createSolver<Objects::Matrix, Objects::Vectors>(name, system.a);
    timeSteps(
        label, "Amesos2", [&] { solver->symbolicFactorization(); }, [&] { solver->numericFactorization(); },
        [&] { solver->solve(system.x.get(), system.b.get()); });
  } else {
    const auto inverse = createPreconditioner(name, system.a);
    timeSteps(
        label, "Ifpack2", [&] { inverse->initialize(); }, [&] { inverse->compute(); },
        [&] { inverse->apply(*system.b, *system.x); });
  }
  check();
}

}  // namespace
}  // namespace Trigon::benchmark

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  for (const std::string& matrix : std::vector<std::string>(argv + 1, argv + argc)) {
    const Trigon::benchmark::System system(matrix);
    for (const char* name : {"Trigon_Cholesky", "Trigon_IC0"}) Trigon::benchmark::timeSolver(matrix, system, name);
  }
}
