// trigon-bench-interfaces SCALAR FILTER MATRIX...: times each solver through each interface, and through the core on
// the same data. FILTER is a regular expression that is sought in "SOLVER by ROUTE". It prints one JSON object a line.
#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosSolverFactory_Tpetra.hpp>
#include <cstdio>
#include <memory>
#include <regex>

#include "Trigon/Register.hpp"
#include "Trigon/Solvers.hpp"
#include "Trigon/Views.hpp"
#include "interface.hpp"

namespace Trigon::benchmark {

Steps belosCgSteps(const System<double>& system, const Preconditioner<double>& preconditioner) {
  const auto problem = Teuchos::rcp(new Problem<double>(system.a, system.x, system.b));
  Steps steps;
  if (!preconditioner.is_null()) {
    steps = ifpack2Steps(system, preconditioner);
    problem->setLeftPrec(preconditioner);
  }
  const auto list = Teuchos::parameterList();
  list->set("Maximum Iterations", core::CgControl().maxIterations);
  const auto cg = Teuchos::rcp(
      new Belos::PseudoBlockCGSolMgr<double, Tpetra::MultiVector<double>, Tpetra::Operator<double>>(problem, list));
  steps.solve = [cg, problem] {
    problem->setProblem();
    cg->solve();
    return cg->getNumIters();
  };
  return steps;
}

namespace {

template <class Scalar>
Steps coreSteps(const System<Scalar>& system, const std::string& name) {
  const auto a = csrView(system.a->getLocalMatrixDevice());
  const auto b = denseView(system.b->getLocalViewDevice(Tpetra::Access::ReadOnly));
  const auto x = denseView(system.x->getLocalViewDevice(Tpetra::Access::ReadWrite));
  const core::Placement placement = placementOf(tpetra::Map::execution_space());
  Steps steps;
  if (isFactorization(name)) {
    const auto solver = std::make_shared<core::Factorization<Scalar>>(name, core::Options(), placement);
    steps = {[=] { solver->factor(a); },
             [=] {
               solver->solve(b, x);
               return 0;
             }};
  } else {
    const auto cg = std::make_shared<core::ConjugateGradient<Scalar>>("Trigon_IC0", core::Options(), placement);
    steps = {[=] { cg->setMatrix(a); }, [=] { return cg->solve(b, x).front().iterations; }};
  }
  steps.refactor();
  return steps;
}

/// A manager refactors by itself, when it finds new values.
template <class Scalar>
Steps managerSteps(const System<Scalar>& system, const std::string& name) {
  const auto manager =
      Belos::SolverFactory<Scalar, Tpetra::MultiVector<Scalar>, Tpetra::Operator<Scalar>>().create(name, Teuchos::null);
  manager->setProblem(Teuchos::rcp(new Problem<Scalar>(system.a, system.x, system.b)));
  return {{}, [manager] {
            manager->solve();
            return manager->getNumIters();
          }};
}

template <class Scalar>
std::vector<Interface> interfacesOf(const System<Scalar>& system) {
  using Objects = tpetra::TpetraObjects<Scalar>;
  const std::string cholesky = "Trigon_Cholesky";
  const std::string ic0 = "Trigon_IC0";
  const std::string cg = "Trigon_CG";
  std::vector<Interface> all{
      {cholesky, "Amesos2", Answer::exact,
       [=, &system] {
         return amesos2Steps(system,
                             createSolver<typename Objects::Matrix, typename Objects::Vectors>(cholesky, system.a));
       }},
      {cholesky, "Belos", Answer::exact, [=, &system] { return managerSteps(system, cholesky); }},
      {ic0, "Ifpack2", Answer::preconditioned,
       [=, &system] { return ifpack2Steps(system, createPreconditioner(ic0, system.a)); }},
      {cg, "Belos", Answer::iterated, [=, &system] { return managerSteps(system, cg); }}};
  if (system.a->getComm()->getSize() == 1) {
    for (const auto& [name, answer] :
         {std::pair(cholesky, Answer::exact), {ic0, Answer::preconditioned}, {cg, Answer::iterated}}) {
      all.push_back({name, "core", answer, [&system, name = name] { return coreSteps(system, name); }});
    }
  }
  if constexpr (std::is_same_v<Scalar, double>) {
    for (const std::string name : {"Trigon_IC0", "cuSPARSE_IC0", "none"}) {
      if (name == "cuSPARSE_IC0" && (!isFactorization(name) || core::gpuCount() == 0)) continue;
      all.push_back({name, "Belos CG", Answer::iterated, [=, &system] {
                       return belosCgSteps(
                           system, name == "none" ? Preconditioner<double>() : createPreconditioner(name, system.a));
                     }});
    }
#ifdef TRIGON_HAVE_STOCK_INTERFACES
    addStockInterfaces(system, all);
#endif
  }
  return all;
}

/// The median of the runs that fit a tenth of a second, after one that is not counted unless it takes a whole second.
template <class Measure>
double typical(const Measure& measure) {
  constexpr std::size_t mostRuns = 51;
  if (const double first = measure(); first > 1000) return first;
  std::vector<double> times;
  for (double total = 0; total < 100 && times.size() < mostRuns;) total += times.emplace_back(measure());
  std::sort(times.begin(), times.end());
  return times[(times.size() - 1) / 2];
}

template <class Scalar>
void timeInterface(const System<Scalar>& system, const char* scalar, const Interface& interface) {
  Steps steps;
  const double setUp = typical([&] {
    steps = {};
    releaseSpareSolvers();
    return milliseconds([&] { steps = interface.setUp(); });
  });
  const std::string refactor =
      steps.refactor ? std::to_string(typical([&] { return milliseconds(steps.refactor); })) : "null";
  int iterations = 0;
  const double solve = typical([&] {
    system.x->putScalar(0);
    return milliseconds([&] { iterations = steps.solve(); });
  });
  steps = {};
  system.check(interface.answer);
  const auto comm = system.a->getComm();
  if (comm->getRank() != 0) return;
  std::printf(R"({"matrix": "%s", "scalar": "%s", "node": "%s", "ranks": %d, "solver": "%s", "route": "%s", )"
              R"("setup_ms": %f, "refactor_ms": %s, "solve_ms": %f, "iterations": %d})"
              "\n",
              system.name.c_str(), scalar, detail::isCuda<tpetra::Map::execution_space> ? "CUDA" : "host",
              comm->getSize(), interface.solver.c_str(), interface.route.c_str(), setUp, refactor.c_str(), solve,
              iterations);
  std::fflush(stdout);
}

template <class Scalar>
int run(int argc, char** argv) {
  const std::regex filter(argv[2]);
  for (int k = 3; k < argc; ++k) {
    const System<Scalar> system(argv[k]);
    for (const Interface& interface : interfacesOf(system)) {
      if (std::regex_search(interface.solver + " by " + interface.route, filter))
        timeInterface(system, argv[1], interface);
    }
  }
  return 0;
}

}  // namespace
}  // namespace Trigon::benchmark

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  Trigon::registerSolvers();
#define RUN_IF_NAMED(Scalar) \
  if (argc > 3 && argv[1] == std::string(#Scalar)) return Trigon::benchmark::run<Scalar>(argc, argv);
  TRIGON_FOR_TPETRA_SCALARS(RUN_IF_NAMED)
#define QUOTED(Scalar) " " #Scalar
  std::fputs("usage: trigon-bench-interfaces SCALAR FILTER MATRIX...\nscalars:" TRIGON_FOR_TPETRA_SCALARS(QUOTED) "\n",
             stderr);
  return 2;
}
