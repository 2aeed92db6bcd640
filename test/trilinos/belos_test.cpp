#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>
#include <sstream>

#include "support.hpp"

namespace Trigon::test {
namespace {

using List = Teuchos::ParameterList;

/// A manager from Belos's own factory, with a problem whose first guess is zero.
template <class Scalar>
struct Run {
  using Vectors = Tpetra::MultiVector<Scalar>;
  using Operator = Tpetra::Operator<Scalar>;
  using Problem = Belos::LinearProblem<Scalar, Vectors, Operator>;

  Run(const std::string& name, const Example<Scalar>& example, const List& list = onDevice(), int columns = 2)
      : manager(Belos::SolverFactory<Scalar, Vectors, Operator>().create(name, Teuchos::parameterList(list))),
        problem(Teuchos::rcp(new Problem(example.a, example.unknowns(columns), example.rhs(columns)))) {
    manager->setProblem(problem);
  }

  bool converges() { return manager->solve() == Belos::Converged; }
  const Vectors& x() const { return *problem->getLHS(); }
  IterationReporter& reporter() const { return dynamic_cast<IterationReporter&>(*manager); }

  Teuchos::RCP<Belos::SolverManager<Scalar, Vectors, Operator>> manager;
  Teuchos::RCP<Problem> problem;
};

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Belos, CgSolvesOnEveryLayout, Scalar) {
  std::vector<std::string> preconditioners = namesOf(Kind::preconditioner);
  preconditioners.insert(preconditioners.end(), {"Jacobi", "none"});
  for (const Spread spread : allSpreads) {
    const Example<Scalar> example(gallery::make<Scalar>("lap2d-7"), spread);
    for (const std::string& preconditioner : preconditioners) {
      out << preconditioner << " on layout " << static_cast<int>(spread) << '\n';
      Run<Scalar> run("Trigon_CG", example,
                      onDevice()
                          .set("Preconditioner", preconditioner)
                          .set("Gather", "never")
                          .set("Convergence Tolerance", tolerance<Scalar>));
      TEST_ASSERT(run.converges());
      TEST_SMALL(example.error(run.x()), 300 * tolerance<Scalar>);
      TEST_SMALL(run.manager->achievedTol(), tolerance<Scalar>);
      TEST_COMPARE(run.manager->getNumIters(), >, 2);
      TEST_EQUALITY(run.reporter().results().size(), 2);
      TEST_EQUALITY(run.reporter().statistics().solver, preconditioner);
      TEST_ASSERT(run.reporter().statistics().device == expectedDevice());
    }
  }
}

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Belos, DirectSolversComeFromTheFactory, Scalar) {
  const Example<Scalar> example(gallery::make<Scalar>("lap2d-7"), Spread::shuffled);
  for (const std::string& name : namesOf(Kind::direct)) {
    Run<Scalar> run(name, example, onDevice().set("Maximum Iterations", 5).set("Verbosity", 0));
    TEST_ASSERT(run.converges());
    TEST_SMALL(example.error(run.x()), tolerance<Scalar>);
    TEST_EQUALITY(run.reporter().statistics().solver, name);
  }
}

#define INSTANTIATE(Scalar)                                                  \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Belos, CgSolvesOnEveryLayout, Scalar) \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Belos, DirectSolversComeFromTheFactory, Scalar)
TRIGON_FOR_TPETRA_SCALARS(INSTANTIATE)

TEUCHOS_UNIT_TEST(Belos, AnInconsistentSystemIsUnconverged) {
  const Example<double> floating(freeGrid<double>(9, [](int i, int j) { return 1 + 0.01 * (i + j); }));
  for (const char* name : {"Trigon_Cholesky", "Trigon_CG"}) {
    Run<double> run(name, floating, onDevice(), 1);
    TEST_ASSERT(run.converges());
    TEST_SMALL(floating.residual(run.x()), 1e-6);
    run.problem->setRHS(floating.unknowns(1, 1.0));
    TEST_ASSERT(!run.converges());
  }
}

TEUCHOS_UNIT_TEST(Belos, CgConvergesFromItsOwnSolutionAndPrintsWhatItIsAskedTo) {
  const Example<double> example(gallery::make("lap2d-30"));
  std::ostringstream text;
  const Teuchos::RCP<std::ostream> stream = Teuchos::rcpFromRef(text);
  Run<double> run("Trigon_CG", example, onDevice().set("Output Stream", stream).set("Output Frequency", 5), 1);
  for (int time = 0; time < 3; ++time) TEST_ASSERT(run.converges());
  TEST_SMALL(example.error(run.x()), 1e-12);
  TEST_EQUALITY(text.str(), "");

  run.problem->setLHS(example.unknowns());
  run.manager->setParameters(Teuchos::parameterList(List().set("Verbosity", Belos::StatusTestDetails)));
  TEST_ASSERT(run.converges());
  const std::string printed = text.str();
  const int lines = static_cast<int>(std::count(printed.begin(), printed.end(), '\n'));
  TEST_EQUALITY(lines, Tpetra::getDefaultComm()->getRank() == 0 ? (run.manager->getNumIters() + 4) / 5 : 0);
  TEST_ASSERT(lines == 0 || (printed.find("iteration 10, ") != std::string::npos &&
                             printed.find("converged after") != std::string::npos));
}

TEUCHOS_UNIT_TEST(Belos, FollowsTheMatrixWithoutBeingTold) {
  for (const std::string name : {"Trigon_Cholesky", "Trigon_CG"}) {
    const Example<double> example(gallery::make("lap2d-6"));
    Run<double> run(name, example, onDevice().set("Implicit Residual Scaling", "Norm of RHS"));
    const int factorizations = callsOf(name + ": factor");
    const int analyses = callsOf(name + ": analyze");
    TEST_ASSERT(run.converges() && run.converges());
    TEST_EQUALITY(callsOf(name + ": factor"), factorizations);

    example.a->resumeFill();
    example.a->scale(2);
    example.a->fillComplete();
    TEST_ASSERT(run.converges());
    TEST_SMALL(example.distance(run.x(), [&](int row, int column) { return example.solution(row, column) / 2; }), 1e-6);
    TEST_EQUALITY(callsOf(name + ": factor"), factorizations + 1);
    TEST_EQUALITY(callsOf(name + ": analyze"), analyses);

    if (name != "Trigon_CG") {  // a solve with the old factor must not have overwritten b
      const auto both = example.rhs(2);
      run.problem->setLHS(both);
      run.problem->setRHS(both);
      example.a->resumeFill();
      example.a->scale(0.5);
      example.a->fillComplete();
      TEST_ASSERT(run.converges());
      TEST_SMALL(example.error(*both), 1e-12);
    }

    const Example<double> other(tridiagonal<double>(17), Spread::shuffled);
    run.problem->setOperator(other.a);
    run.problem->setLHS(other.unknowns());
    run.problem->setRHS(other.rhs());
    TEST_ASSERT(run.converges());
    TEST_SMALL(other.error(run.x()), 1e-6);
  }
}

TEUCHOS_UNIT_TEST(Belos, CgSolvesWithBoundaryRows) {
  for (const Spread spread : allSpreads) {
    const Example<double> example(withBoundaryRows(gallery::make("lap2d-7")), spread);
    for (const char* preconditioner : {"Trigon_IC0", "Jacobi", "none"}) {
      Run<double> run("Trigon_CG", example, onDevice().set("Preconditioner", preconditioner).set("Gather", "never"));
      TEST_ASSERT(run.converges());
      TEST_SMALL(example.error(run.x()), 1e-6);
    }
  }
}

TEUCHOS_UNIT_TEST(Belos, CgGathersIfToldOrIfTheRanksShareAGpu) {
  const Example<double> example(gallery::make("lap2d-12"), Spread::shuffled);
  const bool several = example.a->getComm()->getSize() > 1;
  for (const std::string gather : {"auto", "always", "never"}) {
    Run<double> run("Trigon_CG", example, onDevice().set("Gather", gather));
    TEST_ASSERT(run.converges());
    TEST_SMALL(example.error(run.x()), 1e-5);
    TEST_EQUALITY(run.reporter().results().size(), 2);
    if (gather == "auto" && device() == "cuda" && core::gpuCount() > 1) continue;
    const bool gathered = run.manager->description().find("(on rank") != std::string::npos;
    TEST_EQUALITY(gathered, several && (gather == "always" || (gather == "auto" && device() == "cuda")));
  }
}

TEUCHOS_UNIT_TEST(Belos, SaysWhyItDidNotConverge) {
  const Example<double> example(gallery::make("lap2d-12"));
  Run<double> limited("Trigon_CG", example, onDevice().set("Maximum Iterations", 3));
  TEST_ASSERT(!limited.converges() && limited.reporter().results()[0].status == core::CgStatus::iterationLimit);
  TEST_EQUALITY(limited.manager->getNumIters(), 3);

  Run<double> incomplete("Trigon_IC0", example);
  TEST_ASSERT(!incomplete.converges());

  const Example<double> indefinite(tridiagonal<double>(30, -3.9));
  Run<double> run("Trigon_CG", indefinite, onDevice().set("Preconditioner", "none"), 1);
  TEST_ASSERT(!run.converges() && run.reporter().results()[0].status == core::CgStatus::indefinite);
}

TEUCHOS_UNIT_TEST(Belos, CgTakesOverOurPreconditionerAndRefusesOthers) {
  const Example<double> example(gallery::make("lap2d-6"));
  Run<double> run("Trigon_CG", example, onDevice().set("Preconditioner", "none"));
  const auto ic0 = createPreconditioner("Trigon_IC0", example.a);
  ic0->setParameters(List().set("Ordering", "multicolor"));
  run.problem->setLeftPrec(ic0);
  TEST_ASSERT(run.converges());
  TEST_EQUALITY(run.reporter().statistics().solver, "Trigon_IC0");
  TEST_EQUALITY(run.reporter().statistics().ordering, "multicolor");
  TEST_ASSERT(run.reporter().statistics().device == expectedDevice());
  run.problem->setLeftPrec(example.a);
  TEST_THROW(run.converges(), InvalidArgument);
  TEST_THROW(run.manager->setParameters(Teuchos::parameterList(List().set("Maximum Iteration", 5))), InvalidArgument);
}

/// The coordinates of the gallery's problem, for each of the map's ids, or for every third if `byNodes`.
auto coordinatesOn(const tpetra::Map& map, const std::string& problem, bool byNodes) {
  const io::Vectors<double> all = gallery::coordinates(problem);
  std::vector<GlobalId> ids;
  for (int k = 0; k <= map.getMaxLocalIndex(); k += byNodes ? 3 : 1) ids.push_back(map.getGlobalElement(k));
  io::Vectors<double> local{static_cast<int>(ids.size()), 3};
  for (int axis = 0; axis < 3; ++axis) {
    for (const GlobalId id : ids) local.values.push_back(all.values[std::int64_t{axis} * all.rows + id / 3]);
  }
  return tpetra::TpetraObjects<double>::vectors(tpetra::listedMap(ids, map.getComm()), local);
}

TEUCHOS_UNIT_TEST(Belos, TheCoarseLevelTakesCoordinatesOrANullspace) {
  const std::string problem = "shell-11";  // whose nodes 1 to 4 ranks share evenly
  const List base = onDevice().set("Preconditioner", "Trigon_TwoLevel");
  for (const Spread spread : {Spread::even, Spread::lastRankOnly, Spread::otherVectorMaps}) {
    for (const char* gather : {"never", "always"}) {
      out << gather << " on layout " << static_cast<int>(spread) << '\n';
      const Example<double> example(gallery::make(problem), spread);
      Run<double> run("Trigon_CG", example, List(base).set("Gather", gather), 1);
      const auto coarseRowsWith = [&](const List& list) {
        run.manager->setParameters(Teuchos::parameterList(list));
        run.problem->setLHS(example.unknowns());
        TEST_ASSERT(run.converges());
        TEST_SMALL(example.error(run.x()), 1e-2);
        return run.reporter().statistics().coarseRows;
      };
      TEST_COMPARE(coarseRowsWith({}), >, 0);
      const int withoutRotations = run.manager->getNumIters();
      for (const bool byNodes : {true, false}) {
        List list;
        (byNodes ? list.sublist("user data") : list)
            .set("Coordinates", coordinatesOn(*example.a->getDomainMap(), problem, byNodes));
        TEST_EQUALITY(coarseRowsWith(list) % 6, 0);
        TEST_COMPARE(run.manager->getNumIters(), <, withoutRotations);
      }
      // Vectors come before coordinates, and each adds a row to every aggregate.
      TEST_EQUALITY(coarseRowsWith(List().set("Nullspace", example.unknowns(7, 1))) % 7, 0);
    }
  }
}

TEUCHOS_UNIT_TEST(Belos, StockCgGainsFromACoarseLevelThatSpansTheRanks) {
  const std::string problem = "shell-11";
  const Example<double> example(gallery::make(problem));
  const auto coordinates = coordinatesOn(*example.a->getDomainMap(), problem, true);
  const auto twoLevel = createPreconditioner("Trigon_TwoLevel", example.a);
  twoLevel->setParameters(onDevice().set("Coordinates", coordinates));
  twoLevel->compute();
  Run<double> fused("Trigon_CG", example, onDevice().set("Gather", "never"), 1);
  fused.problem->setLeftPrec(twoLevel);
  TEST_ASSERT(fused.converges());
  TEST_EQUALITY(fused.reporter().statistics().coarseRows,
                dynamic_cast<const Reporter&>(*twoLevel).statistics().coarseRows);
  Run<double> fine("Trigon_CG", example, onDevice().set("Gather", "never").set("Preconditioner", "Trigon_IC0"), 1);
  TEST_ASSERT(fine.converges());
  TEST_COMPARE(fused.manager->getNumIters(), <, fine.manager->getNumIters());

#ifdef HAVE_TPETRA_EXPLICIT_INSTANTIATION  // without which Belos registers nothing
  Run<double> stock("CG", example, List().set("Convergence Tolerance", 1e-8), 1);
  stock.problem->setLeftPrec(twoLevel);
  stock.problem->setProblem();
  TEST_ASSERT(stock.converges());
  TEST_COMPARE(std::abs(stock.manager->getNumIters() - fused.manager->getNumIters()), <=,
               0.2 * fused.manager->getNumIters());
#endif

  TEST_THROW(twoLevel->setParameters(List().set("Coordinates", 3)), InvalidArgument);
  const Example<double> other(gallery::make("lap2d-5"));
  twoLevel->setParameters(List().set("Nullspace", other.unknowns()));
  TEST_THROW(twoLevel->compute(), InvalidArgument);
}

}  // namespace
}  // namespace Trigon::test
