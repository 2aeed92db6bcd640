// Reported faults and random cases, through Amesos2, Ifpack2 and Belos alike.
#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Ifpack2_Details_CanChangeMatrix.hpp>
#include <functional>

#include "support.hpp"

namespace Trigon::test {
namespace {

#ifdef HAVE_TPETRA_INST_COMPLEX_DOUBLE
using Scalar = ComplexDouble;
#else
using Scalar = double;
#endif
using List = Teuchos::ParameterList;
using Case = Example<Scalar>;
using Vectors = Case::Vectors;
using Whole = io::Matrix<Scalar>;

constexpr double bound = 1e-9;

/// One solver object behind one interface. Each solve gives it the matrix anew.
struct Route {
  std::string label;
  bool ownBlocks;  ///< it solves each rank's block, and that only where IC0 drops nothing
  bool direct;
  std::function<core::Statistics(const Case&, const Vectors& b, const Teuchos::RCP<Vectors>& x)> solve;

  /// The distance of the answer from the solution of `truth`, which `given` stands for.
  double error(const Case& given, const Case& truth, int columns = 1) const {
    const auto x = truth.unknowns(columns);
    const core::Statistics statistics = solve(given, *truth.rhs(columns, ownBlocks), x);
    const bool ran = statistics.device == expectedDevice() && has(statistics.solver.c_str());
    return ran ? truth.error(*x) : HUGE_VAL;
  }
  double error(const Case& example, int columns = 1) const { return error(example, example, columns); }

  bool has(const char* word) const { return label.find(word) != std::string::npos; }
  bool takesIndefinite() const { return has("_LDL") || takesUnsymmetric(label); }
};

template <class Object>
core::Statistics statisticsOf(const Object& object) {
  return dynamic_cast<const Reporter&>(*object).statistics();
}

Route byAmesos2(const std::string& name, const List& list) {
  return {"Amesos2 " + name, false, true,
          [=, solver = Teuchos::RCP<::Amesos2::Solver<Case::Matrix, Vectors>>()](const Case& given, const Vectors& b,
                                                                                 const auto& x) mutable {
            if (solver.is_null()) solver = createSolver<Case::Matrix, Vectors>(name, given.a);
            solver->setParameters(Teuchos::parameterList(list));
            solver->setA(given.a, ::Amesos2::SYMBFACT);
            try {
              solver->numericFactorization();
            } catch (const PatternChanged&) {
              solver->symbolicFactorization();
            }
            solver->solve(x.get(), &b);
            return statisticsOf(solver);
          }};
}

Route byIfpack2(const std::string& name, List list) {
  using RowMatrix = Tpetra::RowMatrix<Scalar>;
  const auto inverse = createPreconditioner(name, Teuchos::RCP<const RowMatrix>());
  inverse->setParameters(list.set("Ordering", "natural"));
  return {"Ifpack2 " + name, !isDirectSolver(name), isDirectSolver(name),
          [=](const Case& given, const Vectors& b, const auto& x) {
            dynamic_cast<::Ifpack2::Details::CanChangeMatrix<RowMatrix>&>(*inverse).setMatrix(given.a);
            inverse->compute();
            inverse->apply(b, *x);
            return statisticsOf(inverse);
          }};
}

Route byBelos(const std::string& name, List list, const char* gather = "never") {
  using Operator = Tpetra::Operator<Scalar>;
  const bool direct = isDirectSolver(name);
  if (!direct) list.set("Preconditioner", name).set("Convergence Tolerance", 1e-13).set("Gather", gather);
  const auto manager = Belos::SolverFactory<Scalar, Vectors, Operator>().create(direct ? name : "Trigon_CG",
                                                                                Teuchos::parameterList(list));
  return {"Belos " + name, false, direct, [=](const Case& given, const Vectors& b, const auto& x) {
            manager->setProblem(
                Teuchos::rcp(new Belos::LinearProblem<Scalar, Vectors, Operator>(given.a, x, Teuchos::rcpFromRef(b))));
            manager->solve();
            return statisticsOf(manager);
          }};
}

std::vector<Route> allRoutes(const List& list = onDevice()) {
  std::vector<Route> routes{byBelos("Jacobi", list), byBelos("Trigon_IC0", list, "always")};
  for (const Kind kind : {Kind::direct, Kind::preconditioner}) {
    for (const std::string& name : namesOf(kind)) {
      if (kind == Kind::direct) routes.push_back(byAmesos2(name, list));
      // Alone, a coarse level inverts nothing exactly.
      if (!core::findSolver(name)->coarseLevel) routes.push_back(byIfpack2(name, list));
      routes.push_back(byBelos(name, list));
    }
  }
  return routes;
}

Whole changed(Whole a, int row, int column, Scalar value) {
  entry(a, row, column) = value;
  return a;
}

TEUCHOS_UNIT_TEST(Routes, SpreadTheFactorIfTold) {
  const List list = onDevice().set("Gather", "never");
  for (const Route& route :
       {byAmesos2("Trigon_Direct", list), byIfpack2("Trigon_Direct", list), byBelos("Trigon_Direct", list)}) {
    for (const char* name : {"lap3d-9", "stokes-6", "conv-7"}) {
      out << route.label << ' ' << name << '\n';
      const Case example(gallery::make<Scalar>(name), Spread::random);
      const auto x = example.unknowns(2);
      TEST_EQUALITY(route.solve(example, *example.rhs(2, false), x).ranks, example.a->getComm()->getSize());
      TEST_SMALL(example.error(*x), bound);
    }
  }
}

TEUCHOS_UNIT_TEST(Routes, TakeBoundaryRowsOfAnySizeAndSlightAsymmetry) {
  Whole bounded = withBoundaryRows(tridiagonal<Scalar>(13));
  entry(bounded, 4, 4) = 1e30;
  entry(bounded, 8, 8) = -1;
  Whole noisy = tridiagonal<Scalar>(13);
  for (std::size_t k = 0; k < noisy.values.size(); ++k) noisy.values[k] *= 1 + 5e-9 * std::sin(k);
  for (const Route& route : allRoutes()) {
    out << route.label << '\n';
    TEST_SMALL(route.error(Case(bounded)), bound);
    TEST_SMALL(route.error(Case(noisy)), route.ownBlocks ? 1e-7 : bound);
  }
}

TEUCHOS_UNIT_TEST(Routes, OnlyAPlainSolveRefusesASingularMatrix) {
  const Case floating(freeGrid<Scalar>(5, [](int i, int j) { return 1 + 0.1 * (i + j); }), Spread::otherVectorMaps);
  for (const Route& route : allRoutes()) {
    if (!route.direct) continue;
    out << route.label << '\n';
    if (route.has("Amesos2")) {
      TEST_THROW(route.error(floating), Singular);
      continue;
    }
    const auto x = floating.unknowns();
    TEST_EQUALITY(route.solve(floating, *floating.rhs(), x).rank, 24);
    TEST_SMALL(floating.residual(*x), bound);
  }
  TEST_THROW(createInverse(floating.a, "Trigon_Cholesky", onDevice()), Singular);

  const auto solver = createSolver<Case::Matrix, Vectors>("Trigon_Cholesky", floating.a);
  solver->setParameters(Teuchos::parameterList(onDevice().set("Null pivots", "fix")));
  solver->numericFactorization();
  const auto basis = floating.unknowns();
  dynamic_cast<const Factors<Vectors>&>(*solver).nullSpace(*basis);
  TEST_SMALL(floating.distance(*basis, [](int, int) { return Scalar(1); }), bound);
}

TEUCHOS_UNIT_TEST(Routes, EveryRankLearnsTheIdOfABadRowAndRecovers) {
  const Whole whole = tridiagonal<Scalar>(8);
  const auto spread = [](const Whole& a) { return Case(a, Spread::gaps); };
  const Case good = spread(whole);
  for (const Route& route : allRoutes()) {
    out << route.label << '\n';
    const auto refusal = [&](const Whole& a) {
      const auto error = thrownBy<MatrixError>([&] { route.error(spread(a), good); });
      return error ? error->failure() : Failure{Failure::Kind::invalidState};
    };
    const auto isRefusedAt = [&](const Whole& a, Failure::Kind kind, int row) {
      const Failure failure = refusal(a);
      return failure.kind == kind && failure.row == good.id(row);
    };
    TEST_ASSERT(isRefusedAt(changed(whole, 7, 7, NAN), Failure::Kind::notFinite, 7));
    if (!route.direct || route.has("Amesos2")) {
      TEST_ASSERT(isRefusedAt(filtered(whole, [](int i, int j, Scalar) { return i != 5 && j != 5; }),
                              Failure::Kind::singular, 5));
    }
    const Whole diagonal = filtered(whole, [](int i, int j, Scalar) { return i == j; });
    for (const auto& [a, row] : {std::pair(changed(whole, 7, 7, -1), 7),
                                 {filtered(whole, [](int i, int j, Scalar) { return i != 5 || j != 5; }), 5},
                                 {changed(diagonal, 6, 6, -1), 6}}) {
      TEST_ASSERT(route.takesIndefinite() ? route.error(spread(a)) <= bound
                                          : isRefusedAt(a, Failure::Kind::notPositiveDefinite, row));
    }
    // Every other row of this triangle would pass for a boundary row.
    const Whole triangle = filtered(whole, [](int i, int j, Scalar) { return i == j || (j < i && i % 2 == 1); });
    TEST_ASSERT(takesUnsymmetric(route.label) ? route.error(spread(triangle)) <= bound
                                              : refusal(triangle).kind == Failure::Kind::notHermitian);
    for (int row = 1; row < 7 && !takesUnsymmetric(route.label); ++row) {
      const Failure pair = refusal(changed(whole, row, row - 1, 0));
      TEST_ASSERT(pair.kind == Failure::Kind::notHermitian &&
                  pair.row + pair.column == good.id(row) + good.id(row - 1));
    }
    TEST_SMALL(route.error(good), bound);
  }
}

TEUCHOS_UNIT_TEST(Routes, SolveSaddlePointsAndConvectionAndEveryRankKnowsHow) {
  const Whole whole = gallery::make<Scalar>("stokes-4");
  const Case stokes(whole, Spread::otherVectorMaps);
  const Case convection(gallery::make<Scalar>("conv-5"), Spread::random);
  const int velocities = static_cast<int>(
      filtered(whole, [](int i, int j, Scalar value) { return i == j && value != Scalar(0); }).values.size());
  for (const Route& route : allRoutes()) {
    if (!route.takesIndefinite()) continue;
    out << route.label << '\n';
    TEST_SMALL(route.error(stokes, 2), bound);
    const core::Statistics found = route.solve(stokes, *stokes.rhs(), stokes.unknowns());
    TEST_EQUALITY(found.method, route.has("_LU") ? "LU" : "LDL");
    TEST_EQUALITY(found.inertia ? found.inertia->positive : -1, route.has("_LU") ? -1 : velocities);
    if (takesUnsymmetric(route.label)) TEST_SMALL(route.error(convection, 2), bound);
  }
  const auto inverse = createInverse(convection.a, "Trigon_Direct", onDevice());
  for (const auto& [mode, stock] :
       {std::pair(core::Mode::transpose, Teuchos::TRANS), {core::Mode::conjugateTranspose, Teuchos::CONJ_TRANS}}) {
    const auto x = convection.unknowns(1, 0, mode);
    inverse->apply(*convection.rhs(1, false, mode), *x, stock);
    TEST_SMALL(convection.error(*x), bound);
  }
}

TEUCHOS_UNIT_TEST(Routes, KershawsMatrixIsShiftedAndEveryRankKnows) {
  std::vector<io::Entry<Scalar>> entries;
  for (int i = 0; i < 4; ++i) {
    const Scalar value = i == 3 ? 2 : -2;
    entries.insert(entries.end(), {{i, i, 3}, {i, (i + 1) % 4, value}, {(i + 1) % 4, i, value}});
  }
  const Case example(io::assemble(4, entries), Spread::lastRankOnly);
  for (const Route& route : allRoutes()) {
    const double shift = route.solve(example, *example.rhs(), example.unknowns()).shift;
    TEST_EQUALITY(shift > 0.15, route.has("IC0") || route.has("TwoLevel"));
    if (!route.ownBlocks) TEST_SMALL(route.error(example), bound);
  }
}

TEUCHOS_UNIT_TEST(Routes, SizesValuesAndColumnCountsMayFollowOneAnother) {
  for (const Route& route : allRoutes()) {
    out << route.label << '\n';
    for (const int rows : {0, 1, 2, 3}) TEST_SMALL(route.error(Case(tridiagonal<Scalar>(rows))), bound);
    const Case first(tridiagonal<Scalar>(12));
    for (const int columns : {1, 33, 1}) TEST_SMALL(route.error(first, columns), bound);
    TEST_SMALL(route.error(Case(tridiagonal<Scalar>(12, 3))), bound);
  }
}

TEUCHOS_UNIT_TEST(Routes, ANanInOneColumnSpoilsNoOtherOrIsRefusedByAll) {
  const Case example(tridiagonal<Scalar>(12));
  for (const Route& route : allRoutes()) {
    const auto b = example.rhs(2, route.ownBlocks);
    const auto x = example.unknowns(2);
    if (example.a->getComm()->getRank() == 0) b->getLocalViewHost(Tpetra::Access::ReadWrite)(0, 1) = NAN;
    if (route.direct || route.ownBlocks) {
      route.solve(example, *b, x);
      TEST_SMALL(example.error(*x->subView(Teuchos::Range1D(0, 0))), bound);
    } else {
      TEST_THROW(route.solve(example, *b, x), NotFinite);
    }
  }
}

/// Diagonally dominant, with about three couplings a row. Some rows may be boundary rows.
Whole randomMatrix(std::mt19937& random, bool boundaryRows) {
  const int rows = static_cast<int>(1 + random() % 40);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<io::Entry<Scalar>> entries;
  for (int k = 0; k < 2 * rows; ++k) {
    const int i = k / 2;
    const int j = static_cast<int>(random() % rows);
    const double real = uniform(random);
    const double imaginary = uniform(random);
    entries.insert(
        entries.end(),
        {{i, i, 2}, {j, j, 2}, {i, j, number<Scalar>(real, imaginary)}, {j, i, number<Scalar>(real, -imaginary)}});
  }
  const Whole a = io::assemble(rows, entries);
  if (!boundaryRows || rows < 8) return a;  // with a single interior row, it would look like one triangle
  const bool keepZeros = random() % 2 == 0;
  return filtered(withBoundaryRows(a), [&](int, int, Scalar value) { return keepZeros || value != Scalar(0); });
}

// Each case draws its ranks, and each object then meets a run of matrices, maps and column counts.
TEUCHOS_UNIT_TEST(Routes, RandomCasesGiveTheKnownSolution) {
  const auto world = Tpetra::getDefaultComm();
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const int cut = static_cast<int>(random() % world->getSize());
    const auto comm = world->split(world->getRank() < cut ? 0 : 1, 0);
    const bool oneTriangle = seed % 3 == 0;
    const std::vector<Route> routes = allRoutes(onDevice().set("One triangle", oneTriangle));
    Whole whole;
    unsigned mapSeed = 0;
    for (int call = 0; call < 4; ++call) {
      if (call == 0 || random() % 2 == 0) whole = randomMatrix(random, !oneTriangle && random() % 2 == 0);
      if (call == 0 || random() % 2 == 0) mapSeed = random();
      for (Scalar& value : whole.values) value *= 1.5;
      const Case truth(whole, Spread::random, comm, mapSeed);
      // Either of two mirror images may be the one that is stored, or both.
      const auto stored = [&](int i, int j, Scalar) {
        return !oneTriangle || (i + j) % 3 != (i < j ? 0 : 1) || i == j;
      };
      const Case given(filtered(whole, stored), Spread::random, comm, mapSeed);
      const int columns = static_cast<int>(1 + random() % 3);
      for (const Route& route : routes) {
        out << route.label << ", seed " << seed << ", call " << call << '\n';
        if (!route.ownBlocks) TEST_SMALL(route.error(given, truth, columns), bound);
      }
    }
  }
}

}  // namespace
}  // namespace Trigon::test
