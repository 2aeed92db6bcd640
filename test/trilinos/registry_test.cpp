// The routes through the linear solver registry. They name stock classes directly, since Ifpack2's factory takes too
// long to compile where Trilinos has no explicit instantiation.
#include <Ifpack2_AdditiveSchwarz.hpp>
#include <Ifpack2_Details_Amesos2Wrapper.hpp>
#include <Trilinos_Details_LinearSolver.hpp>
#include <Trilinos_Details_LinearSolverFactory.hpp>

#include "support.hpp"

namespace Trigon::test {
namespace {

using List = Teuchos::ParameterList;
using RowMatrix = Tpetra::RowMatrix<double>;
using Schwarz = ::Ifpack2::AdditiveSchwarz<RowMatrix>;

double errorOf(::Ifpack2::Preconditioner<double>& preconditioner, const Example<double>& example, const List& list,
               bool ownBlocks = true) {
  preconditioner.setParameters(list);
  preconditioner.initialize();
  preconditioner.compute();
  const auto x = example.unknowns(2);
  preconditioner.apply(*example.rhs(2, ownBlocks), *x);
  return example.error(*x);
}

List schwarzOver(const std::string& name) {
  return List()
      .set("subdomain solver name", name)
      .set("subdomain solver parameters", onDevice().set("Ordering", "natural"));
}

TEUCHOS_UNIT_TEST(Registry, GetLinearSolverKnowsOurNames) {
  const Example<double> example(gallery::make("lap2d-6"), Spread::shuffled);
  for (const char* package : {"Amesos2", "Ifpack2", "Trigon"}) {
    const auto solver =
        Trilinos::Details::getLinearSolver<Tpetra::MultiVector<double>, Tpetra::Operator<double>, double>(
            package, "Trigon_Cholesky");
    solver->setMatrix(example.a);
    solver->setParameters(Teuchos::parameterList(onDevice()));
    solver->symbolic();
    solver->numeric();
    const auto x = example.unknowns();
    solver->solve(*x, *example.rhs());
    TEST_SMALL(example.error(*x), tolerance<double>);
    TEST_ASSERT(dynamic_cast<const Reporter&>(*solver).statistics().device == expectedDevice());
  }
}

TEUCHOS_UNIT_TEST(Registry, SchwarzSolvesItsBlocksWithOurs) {
  for (const Spread spread : {Spread::even, Spread::gaps, Spread::firstRankEmpty}) {
    const Example<double> example(tridiagonal<double>(20), spread);
    for (const Kind kind : {Kind::direct, Kind::preconditioner}) {
      for (const std::string& name : namesOf(kind)) {
        if (core::findSolver(name)->coarseLevel) continue;  // which is not exact
        const int solves = callsOf(name + ": solve");
        Schwarz schwarz(example.a);
        TEST_SMALL(errorOf(schwarz, example, schwarzOver(name)), tolerance<double>);
        TEST_EQUALITY(callsOf(name + ": solve"), solves + 1);
      }
    }
  }
}

TEUCHOS_UNIT_TEST(Registry, SchwarzWithOverlapAndReordering) {
  // With this much overlap, every rank's subdomain is the whole matrix.
  const Example<double> example(gallery::make("lap2d-4"));
  const int overlap = example.a->getComm()->getSize() > 1 ? 6 : 0;
  for (const bool reorder : {false, true}) {
#if !defined(HAVE_IFPACK2_ZOLTAN2) && !defined(HAVE_IFPACK2_ZOLTAN2CORE)
    if (reorder) continue;
#endif
    List list = schwarzOver("Trigon_Cholesky").set("schwarz: use reordering", reorder);
    if (reorder) list.sublist("schwarz: reordering list").set("order_method", "rcm");
    const int solves = callsOf("Trigon_Cholesky: solve");
    Schwarz blocks(example.a);
    TEST_SMALL(errorOf(blocks, example, list), tolerance<double>);
    Schwarz overlapping(example.a);
    TEST_SMALL(errorOf(overlapping, example, list.set("schwarz: overlap level", overlap), false), tolerance<double>);
    TEST_EQUALITY(callsOf("Trigon_Cholesky: solve"), solves + 2);
  }
}

TEUCHOS_UNIT_TEST(Registry, Ifpack2sAmesos2WrapperFindsOurs) {
  const Example<double> example(gallery::make("lap2d-6"));
  ::Ifpack2::Details::Amesos2Wrapper<RowMatrix> wrapper(example.a);
  List list = List().set("Amesos2 solver name", "Trigon_Cholesky");
  list.sublist("Amesos2").sublist("Trigon_Cholesky") = onDevice();
  const int solves = callsOf("Trigon_Cholesky: solve");
  TEST_SMALL(errorOf(wrapper, example, list), tolerance<double>);
  TEST_EQUALITY(callsOf("Trigon_Cholesky: solve"), solves + 1);
  TEST_INEQUALITY(wrapper.description().find("on " + device()), std::string::npos);
}

}  // namespace
}  // namespace Trigon::test
