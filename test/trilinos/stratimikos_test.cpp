#include <Stratimikos_DefaultLinearSolverBuilder.hpp>
#include <Thyra_LinearOpWithSolveFactoryHelpers.hpp>
#include <Thyra_TpetraThyraWrappers.hpp>

#include "Trigon/Stratimikos.hpp"
#include "support.hpp"

namespace Trigon::test {
namespace {

using List = Teuchos::ParameterList;

auto strategy(const List& list) {
  Stratimikos::DefaultLinearSolverBuilder builder;
  enable(builder);
  enable(builder);
  builder.setParameterList(Teuchos::parameterList(list));
  return builder.createLinearSolveStrategy("");
}

List solverNamed(const std::string& name) {
  List list = List().set("Linear Solver Type", name);
  list.sublist("Linear Solver Types").sublist(name) = onDevice();
  return list;
}

Teuchos::RCP<const Thyra::LinearOpBase<double>> operatorOf(const Example<double>& example) {
  return Thyra::createConstLinearOp(Teuchos::RCP<const Tpetra::Operator<double>>(example.a));
}

double errorOf(const Thyra::LinearOpWithSolveBase<double>& solver, const Example<double>& example,
               const Thyra::SolveCriteria<double>* criteria = nullptr) {
  const auto x = example.unknowns(2);
  const auto status = solver.solve(Thyra::NOTRANS, *Thyra::createMultiVector(example.rhs(2)),
                                   Thyra::createMultiVector(x).ptr(), Teuchos::ptr(criteria));
  return status.solveStatus == Thyra::SOLVE_STATUS_CONVERGED ? example.error(*x) : HUGE_VAL;
}

TEUCHOS_UNIT_TEST(Stratimikos, LinearSolverTypeWithReuse) {
  const Example<double> first(tridiagonal<double>(30));
  const Example<double> second(tridiagonal<double>(30, 2));
  std::vector<std::string> names = namesOf(Kind::direct);
  names.emplace_back("Trigon_CG");
  for (const std::string& name : names) {
    const int solves = callsOf(name + ": solve");
    const auto factory = strategy(solverNamed(name));
    const auto solver = Thyra::linearOpWithSolve(*factory, operatorOf(first));
    TEST_SMALL(errorOf(*solver, first), 1e-6);
    TEST_EQUALITY(solver->description().find("on " + device()) != std::string::npos, true);
    const int analyses = callsOf(name + ": analyze");
    Thyra::uninitializeOp(*factory, solver.ptr());
    Thyra::initializeOp(*factory, operatorOf(second), solver.ptr());
    TEST_SMALL(errorOf(*solver, second), 1e-6);
    TEST_EQUALITY(callsOf(name + ": analyze"), analyses);
    TEST_EQUALITY(callsOf(name + ": solve"), solves + 2);
  }
}

TEUCHOS_UNIT_TEST(Stratimikos, CgHonoursSolveCriteriaForOneSolve) {
  const Example<double> example(gallery::make("lap2d-20"));
  List list = solverNamed("Trigon_CG");
  list.sublist("Linear Solver Types").sublist("Trigon_CG").set("Convergence Tolerance", 1e-2);
  const auto solver = Thyra::linearOpWithSolve(*strategy(list), operatorOf(example));
  const Thyra::SolveCriteria<double> tight({Thyra::SOLVE_MEASURE_NORM_RESIDUAL, Thyra::SOLVE_MEASURE_NORM_RHS}, 1e-13);
  TEST_SMALL(errorOf(*solver, example, &tight), 1e-10);
  TEST_COMPARE(errorOf(*solver, example), >, 1e-6);
}

TEUCHOS_UNIT_TEST(Stratimikos, PreconditionerTypeUnderBelos) {
  const Example<double> example(gallery::make("lap2d-12"));
  for (const std::string& name : namesOf(Kind::preconditioner)) {
    List list = List().set("Linear Solver Type", "Belos").set("Preconditioner Type", name);
    list.sublist("Preconditioner Types").sublist(name) = onDevice();
    list.sublist("Linear Solver Types").sublist("Belos").sublist("VerboseObject").set("Verbosity Level", "none");
    const auto factory = strategy(list);
    const int solves = callsOf(name + ": solve");
    const auto solver = Thyra::linearOpWithSolve(*factory, operatorOf(example));
    const int analyses = callsOf(name + ": analyze");
    Thyra::initializeOp(*factory, operatorOf(example), solver.ptr());
    TEST_SMALL(errorOf(*solver, example), 1e-5);
    TEST_COMPARE(callsOf(name + ": solve"), >, solves + 3);
    TEST_EQUALITY(callsOf(name + ": analyze"), analyses);
  }
}

}  // namespace
}  // namespace Trigon::test
