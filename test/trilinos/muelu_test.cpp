// MueLu falls back to KLU in silence, so every test counts Trigon's steps.
#include <MueLu_CreateTpetraPreconditioner.hpp>

#include "Trigon/Register.hpp"
#include "support.hpp"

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
    const int analyses = callsOf("Trigon_Cholesky: analyze");
    for (const double factor : {3.0, 0.1}) {
      auto scaled = gallery::make("lap2d-40");
      for (double& value : scaled.values) value *= factor;
      const Example<double> next(scaled);
      MueLu::ReuseTpetraPreconditioner(next.a, *cycle);
      TEST_SMALL(errorOf(*cycle, next, 25), 1e-5);
    }
    TEST_EQUALITY(callsOf("Trigon_Cholesky: analyze"), analyses);
  }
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
