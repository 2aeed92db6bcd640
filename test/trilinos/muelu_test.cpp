// MueLu falls back to KLU in silence, so every test counts Trigon's steps.
#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>
#include <MueLu_CreateTpetraPreconditioner.hpp>

#include "Trigon/Register.hpp"
#include "support.hpp"
#include "trilinos/analysis_cache.hpp"

namespace Trigon::test {
namespace {

using List = Teuchos::ParameterList;

List threeLevels() { return List().set("verbosity", "none").set("max levels", 3).set("coarse: max size", 10); }

auto multigrid(const Example<double>& example, List list) {
  return MueLu::CreateTpetraPreconditioner(Teuchos::RCP<Tpetra::Operator<double>>(example.a), list);
}

/// The error after some cycles from a zero guess.
double errorOf(const Tpetra::Operator<double>& cycle, const Example<double>& example, int cycles) {
  const auto x = example.unknowns();
  const auto correction = example.unknowns();
  for (int k = 0; k < cycles; ++k) {
    const auto residual = example.rhs();
    example.a->apply(*x, *residual, Teuchos::NO_TRANS, -1, 1);
    cycle.apply(*residual, *correction);
    x->update(1, *correction, 1);
  }
  return example.error(*x);
}

TEUCHOS_UNIT_TEST(MueLu, CoarseSolverByName) {
  const Example<double> example(gallery::make("lap2d-40"));
  for (const std::string& name : namesOf(Kind::direct)) {
    releaseSpareSolvers();
    const int factorizations = callsOf(name + ": factor");
    const int solves = callsOf(name + ": solve");
    const auto cycle = multigrid(example, threeLevels().set("coarse: type", name).set("coarse: params", onDevice()));
    TEST_SMALL(errorOf(*cycle, example, 25), 1e-5);
    TEST_EQUALITY(callsOf(name + ": factor"), factorizations + 1);
    TEST_EQUALITY(callsOf(name + ": solve"), solves + 25);
    // With one level, the coarse solver has the whole problem.
    const auto exact = multigrid(
        example, threeLevels().set("max levels", 1).set("coarse: type", name).set("coarse: params", onDevice()));
    TEST_SMALL(errorOf(*exact, example, 1), 1e-11);
    TEST_EQUALITY(callsOf(name + ": solve"), solves + 26);
  }
}

TEUCHOS_UNIT_TEST(MueLu, RepeatedSetUpKeepsTheAnalysis) {
  for (const char* reuse : {"none", "tP", "RP"}) {
    out << "reuse: type " << reuse << '\n';
    const auto list = threeLevels()
                          .set("coarse: type", "Trigon_Cholesky")
                          .set("coarse: params", onDevice())
                          .set("reuse: type", reuse);
    const Example<double> first(gallery::make("lap2d-40"));
    const auto cycle = multigrid(first, list);
    const int factorizations = callsOf("Trigon_Cholesky: factor");
    const int analyses = adapters::managersAnalyses().misses();
    for (const double factor : {3.0, 0.1}) {
      auto scaled = gallery::make("lap2d-40");
      for (double& value : scaled.values) value *= factor;
      const Example<double> next(scaled);
      MueLu::ReuseTpetraPreconditioner(next.a, *cycle);
      TEST_SMALL(errorOf(*cycle, next, 25), 1e-5);
    }
    TEST_EQUALITY(adapters::managersAnalyses().misses(), analyses);
    TEST_EQUALITY(callsOf("Trigon_Cholesky: factor"), factorizations + 2);
  }
}

/// The iterations that Belos's CG takes with the cycle, or -1.
int iterationsWith(const Example<double>& example, const List& coarse) {
  using Vectors = Example<double>::Vectors;
  using Operator = Tpetra::Operator<double>;
  const auto problem =
      Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(example.a, example.unknowns(), example.rhs()));
  const int solves = callsOf("Trigon_Cholesky: solve");
  problem->setLeftPrec(
      multigrid(example, threeLevels().set("coarse: type", "Trigon_Cholesky").set("coarse: params", coarse)));
  problem->setProblem();
  const auto cg = Belos::SolverFactory<double, Vectors, Operator>().create(
      "CG", Teuchos::parameterList(List().set("Maximum Iterations", 400)));
  cg->setProblem(problem);
  return cg->solve() == Belos::Converged && callsOf("Trigon_Cholesky: solve") > solves ? cg->getNumIters() : -1;
}

TEUCHOS_UNIT_TEST(MueLu, GoesOnWithASingularCoarseMatrix) {
  const Example<double> example(freeGrid<double>(50, [](int, int) { return 1; }));
  for (const List& coarse : {onDevice(), onDevice().set("Null pivots", "refuse").set("fix nullspace", true)}) {
    const int iterations = iterationsWith(example, coarse);
    TEST_ASSERT(iterations > 0 && iterations <= 10);
  }
}

TEUCHOS_UNIT_TEST(MueLu, TakesTheAsymmetryOfGalerkinProducts) {
  constexpr int side = 150;
  const auto stiff = [](int i) { return i % side % 10 / 2 == 2 && i / side % 10 / 2 == 2; };
  auto a = freeGrid<double>(side, [&](int i, int j) { return stiff(i) && stiff(j) ? 1e8 : 1; });
  for (int i = 0; i < side; ++i) entry(a, i, i) += 1;
  TEST_COMPARE(iterationsWith(Example<double>(a), onDevice()), >, 0);
}

TEUCHOS_UNIT_TEST(MueLu, SmoothersByName) {
  const Example<double> example(gallery::make("lap2d-40"));
  const auto inner = List().set("subdomain solver name", "Trigon_IC0").set("subdomain solver parameters", onDevice());
  for (const auto& [type, parameters] : {std::pair("Trigon_IC0", onDevice()), std::pair("SCHWARZ", inner)}) {
    const int solves = callsOf("Trigon_IC0: solve");
    const auto cycle =
        multigrid(example, threeLevels().set("smoother: type", type).set("smoother: params", parameters));
    TEST_SMALL(errorOf(*cycle, example, 25), 1e-5);
    TEST_EQUALITY(callsOf("Trigon_IC0: solve"), solves + 25 * 2 * 2);
  }
}

}  // namespace
}  // namespace Trigon::test
