#include <sstream>

#include "Trigon/Views.hpp"
#include "support.hpp"

namespace Trigon::test {
namespace {

template <class Scalar>
auto directSolver(const std::string& name, const Example<Scalar>& example) {
  auto solver = createSolver<Tpetra::CrsMatrix<Scalar>, Tpetra::MultiVector<Scalar>>(name, example.a);
  const auto list = Teuchos::parameterList("Amesos2");
  list->sublist(name) = onDevice();
  solver->setParameters(list);
  return solver;
}

template <class Solver, class Scalar>
double solveAndCompare(Solver& solver, const Example<Scalar>& example, int columns = 1) {
  const auto x = example.unknowns(columns, std::numeric_limits<float>::quiet_NaN());
  solver->solve(x.get(), example.rhs(columns).get());
  return example.error(*x);
}

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Amesos2, SolvesOnEveryLayout, Scalar) {
  for (const Spread spread : allSpreads) {
    const Example<Scalar> example(gallery::make<Scalar>("lap2d-7"), spread);
    for (const std::string& name : namesOf(Kind::direct)) {
      out << name << " on layout " << static_cast<int>(spread) << '\n';
      const auto solver = directSolver(name, example);
      TEST_SMALL(solveAndCompare(solver, example, 3), tolerance<Scalar>);
      const core::Statistics& statistics = dynamic_cast<const Reporter&>(*solver).statistics();
      TEST_EQUALITY(statistics.solver, name);
      TEST_ASSERT(statistics.device == expectedDevice());
      TEST_EQUALITY(statistics.rows, 49);
      TEST_COMPARE(solver->getStatus().getNnzLU(), >=, 133);
    }
  }
}

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Amesos2, RefactorsWithTheOldAnalysis, Scalar) {
  const Example<Scalar> first(tridiagonal<Scalar>(20));
  const Example<Scalar> second(tridiagonal<Scalar>(20, 3));
  for (const std::string& name : namesOf(Kind::direct)) {
    const auto solver = directSolver(name, first);
    TEST_SMALL(solveAndCompare(solver, first), tolerance<Scalar>);
    const int analyses = callsOf(name + ": analyze");
    solver->setA(second.a, ::Amesos2::SYMBFACT);
    TEST_SMALL(solveAndCompare(solver, second), tolerance<Scalar>);
    TEST_EQUALITY(callsOf(name + ": analyze"), analyses);
    solver->setA(first.a, ::Amesos2::NUMFACT);
    TEST_SMALL(solveAndCompare(solver, second), tolerance<Scalar>);
    solver->numericFactorization();
    TEST_SMALL(solveAndCompare(solver, first), tolerance<Scalar>);
  }
}

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Amesos2, AllRanksLearnOfABadMatrix, Scalar) {
  auto indefinite = tridiagonal<Scalar>(12);
  entry(indefinite, 11, 11) = number<Scalar>(0.01, 0);
  auto unsymmetric = tridiagonal<Scalar>(12);
  entry(unsymmetric, 5, 6) = 2;
  auto infinite = tridiagonal<Scalar>(12);
  entry(infinite, 9, 9) = std::numeric_limits<float>::infinity();
  for (const Spread spread : {Spread::gaps, Spread::shuffled, Spread::lastRankOnly}) {
    const Example<Scalar> good(tridiagonal<Scalar>(12), spread);
    for (const std::string& name : namesOf(Kind::direct)) {
      const auto solver = directSolver(name, good);
      const auto factor = [&](const io::Matrix<Scalar>& a) {
        return [&] {
          solver->setA(Example<Scalar>(a, spread).a, ::Amesos2::SYMBFACT);
          solver->numericFactorization();
        };
      };
      if (name.find("Cholesky") != std::string::npos) {
        const auto pivot = thrownBy<NotPositiveDefinite>(factor(indefinite));
        TEST_ASSERT(pivot && (pivot->row() == good.id(11) || pivot->row() == good.id(10)));
        TEST_ASSERT(!solver->getStatus().numericFactorizationDone());
        TEST_THROW(solveAndCompare(solver, good), NotPositiveDefinite);
      }
      if (!takesUnsymmetric(name)) {
        const auto pair = thrownBy<NotHermitian>(factor(unsymmetric));
        TEST_ASSERT(pair && pair->row() + pair->column() == good.id(5) + good.id(6));
      }
      const auto overflow = thrownBy<NotFinite>(factor(infinite));
      TEST_ASSERT(overflow && overflow->row() == good.id(9));
      solver->setA(good.a, ::Amesos2::SYMBFACT);
      TEST_SMALL(solveAndCompare(solver, good), tolerance<Scalar>);
      TEST_EQUALITY(solver->getStatus().getNumSymbolicFact(), 1);
    }
  }
}

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Amesos2, SolvesWithKokkosMatrices, Scalar) {
  using Space = tpetra::Map::execution_space;
  using Value = typename Tpetra::CrsMatrix<Scalar>::impl_scalar_type;
  using Matrix = KokkosSparse::CrsMatrix<Value, int, Space>;
  using View = Kokkos::View<Value**, Kokkos::LayoutLeft, Space>;
  const auto self = Tpetra::getDefaultComm()->split(Tpetra::getDefaultComm()->getRank(), 0);
  const Example<Scalar> example(tridiagonal<Scalar>(9), Spread::even, self);
  const auto local = example.a->getLocalMatrixDevice();
  const auto whole = tridiagonal<Scalar>(9);
  typename Matrix::row_map_type::non_const_type offsets("offsets", 10);
  const auto hostOffsets = Kokkos::create_mirror_view(offsets);
  std::copy(whole.offsets.begin(), whole.offsets.end(), hostOffsets.data());
  Kokkos::deep_copy(offsets, hostOffsets);
  const auto a = Teuchos::rcp(new Matrix("A", 9, 9, local.nnz(), local.values, offsets, local.graph.entries));
  const auto x = example.unknowns(2);
  const auto b = example.rhs(2);
  {
    View xView = x->getLocalViewDevice(Tpetra::Access::ReadWrite);
    const View bView = b->getLocalViewDevice(Tpetra::Access::ReadWrite);
    const auto solver = createSolver<Matrix, View>("Trigon_Cholesky", a);
    solver->setParameters(Teuchos::parameterList(onDevice()));
    solver->solve(&xView, &bView);
  }
  TEST_SMALL(example.error(*x), tolerance<Scalar>);
}

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Amesos2, MovesVectorsThroughTheHostOnlyIfItMust, Scalar) {
  const auto self = Tpetra::getDefaultComm()->split(Tpetra::getDefaultComm()->getRank(), 0);
  const Example<Scalar> example(tridiagonal<Scalar>(1000), Spread::even, self);
  const bool cudaNode = detail::isCuda<tpetra::Map::execution_space>;
  for (const std::string& name : namesOf(Kind::direct)) {
    const auto solver = directSolver(name, example);
    solver->numericFactorization();
    const auto x = example.unknowns();
    const auto b = example.rhs();
    const std::int64_t before = core::bytesStaged();
    solver->solve(x.get(), b.get());
    const std::int64_t staged = core::bytesStaged() - before;
    const int vectors = cudaNode == (device() == "cuda") ? 0 : 2000 * static_cast<int>(sizeof(Scalar));
    const int verdicts = dynamic_cast<const Reporter&>(*solver).statistics().plans > 0 ? 2048 : 0;  // of LDL and LU
    TEST_ASSERT(vectors <= staged && staged <= vectors + verdicts);
    // Had Tpetra's host copy been used, it would now be the newer one.
    TEST_EQUALITY(x->need_sync_host(), cudaNode);
    TEST_SMALL(example.error(*x), tolerance<Scalar>);
  }
}

#define INSTANTIATE(Scalar)                                                          \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Amesos2, SolvesOnEveryLayout, Scalar)         \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Amesos2, RefactorsWithTheOldAnalysis, Scalar) \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Amesos2, AllRanksLearnOfABadMatrix, Scalar)   \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Amesos2, SolvesWithKokkosMatrices, Scalar)    \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Amesos2, MovesVectorsThroughTheHostOnlyIfItMust, Scalar)
TRIGON_FOR_TPETRA_SCALARS(INSTANTIATE)

TEUCHOS_UNIT_TEST(Amesos2, KeepsStatusAndTimes) {
  const Example<double> example(tridiagonal<double>(10));
  const auto solver = directSolver("trigon_CHOLESKY", example);
  const ::Amesos2::Status& status = solver->getStatus();
  TEST_EQUALITY(solver->name(), "Trigon_Cholesky");
  TEST_ASSERT(solver->matrixShapeOK() && !status.preOrderingDone());
  TEST_THROW(solver->solve(), InvalidArgument);
  solver->preOrdering().symbolicFactorization();
  TEST_ASSERT(status.symbolicFactorizationDone() && !status.numericFactorizationDone());
  solver->setX(example.unknowns());
  solver->setB(example.rhs());
  solver->solve();
  solver->numericFactorization().solve();
  TEST_SMALL(example.error(*solver->getX()), tolerance<double>);
  TEST_EQUALITY(status.getNumPreOrder(), 1);
  TEST_EQUALITY(status.getNumSymbolicFact(), 1);
  TEST_EQUALITY(status.getNumNumericFact(), 2);
  TEST_EQUALITY(status.getNumSolve(), 2);

  Teuchos::ParameterList timing;
  solver->getTiming(timing);
  TEST_COMPARE(timing.get<double>("Total numeric factorization time"), >, 0);
  std::ostringstream text;
  solver->describe(*Teuchos::fancyOStream(Teuchos::rcpFromRef(text)), Teuchos::VERB_HIGH);
  TEST_EQUALITY(text.str().find("Trigon_Cholesky on " + device()) == 0, solver->getComm()->getRank() == 0);

  solver->setA(example.a);
  TEST_ASSERT(!status.preOrderingDone() && status.getNumSolve() == 0);
}

TEUCHOS_UNIT_TEST(Amesos2, ChecksItsParameters) {
  const Example<double> example(tridiagonal<double>(10));
  const auto solver = directSolver("Trigon_Cholesky", example);
  const auto refusal = [&](const Teuchos::ParameterList& list) {
    const auto error = thrownBy<InvalidArgument>([&] { solver->setParameters(Teuchos::parameterList(list)); });
    return std::string(error ? error->what() : "");
  };
  using List = Teuchos::ParameterList;
  TEST_INEQUALITY(refusal(List().set("Tolerance", 1)).find("\"Ordering\""), std::string::npos);
  TEST_INEQUALITY(refusal(List().set("Device", "gpu")).find("\"cuda\""), std::string::npos);
  TEST_INEQUALITY(refusal(List().set("Device", 1)).find("a string"), std::string::npos);
  TEST_INEQUALITY(refusal(List().set("Trigon_Choleski", onDevice())).find("Trigon_Cholesky"), std::string::npos);
  TEST_EQUALITY(refusal(List().set("KLU2", List().set("Equil", true)).set("IsContiguous", false)), "");

  solver->numericFactorization();
  TEST_EQUALITY(refusal(onDevice()), "");
  TEST_ASSERT(solver->getStatus().numericFactorizationDone());
  TEST_EQUALITY(refusal(List().set("Ordering", "natural")), "");
  TEST_SMALL(solveAndCompare(solver, example), tolerance<double>);
  TEST_EQUALITY(dynamic_cast<const Reporter&>(*solver).statistics().ordering, "natural");
  TEST_EQUALITY(refusal(List().set("Iterative refinement", true)), "");
  TEST_SMALL(solveAndCompare(solver, example), tolerance<double>);
  TEST_EQUALITY(dynamic_cast<const Reporter&>(*solver).statistics().refinementSteps, 2);
  TEST_EQUALITY(refusal(*solver->getValidParameters()), "");
}

TEUCHOS_UNIT_TEST(Amesos2, TakesAListWrittenForStockCusolver) {
  if (!isDirectSolver("cuSOLVER")) return;
  const Example<double> example(gallery::make("lap2d-5"));
  const auto solver = directSolver("cuSOLVER", example);
  const auto list = Teuchos::parameterList("Amesos2");
  list->sublist("cuSOLVER").set("Reorder", false);
  solver->setParameters(list);
  if (device() == "host") {
    const auto error = thrownBy<DeviceError>([&] { solver->symbolicFactorization(); });
    TEST_ASSERT(error && std::string(error->what()).find("Trigon_Cholesky") != std::string::npos);
  } else {
    TEST_SMALL(solveAndCompare(solver, example), tolerance<double>);
    TEST_EQUALITY(dynamic_cast<const Reporter&>(*solver).statistics().ordering, "natural");
  }
}

TEUCHOS_UNIT_TEST(Amesos2, TransposeSwapsTheVectorsMaps) {
  const Example<double> example(tridiagonal<double>(13), Spread::otherVectorMaps);
  const auto solver = directSolver("Trigon_Cholesky", example);
  solver->setParameters(Teuchos::parameterList(Teuchos::ParameterList("Amesos2").set("Transpose", true)));
  const auto x = example.unknowns(1, 0, core::Mode::transpose);
  solver->solve(x.get(), example.rhs(1, false, core::Mode::transpose).get());
  TEST_SMALL(example.error(*x), tolerance<double>);
  TEST_THROW(solveAndCompare(solver, example), InvalidArgument);
}

TEUCHOS_UNIT_TEST(Amesos2, NoticesANewPattern) {
  // The same number of entries, and a change that only the last rank sees.
  const auto coupledTo = [](int column) {
    std::vector<io::Entry<double>> entries{{15, column, 1}, {column, 15, 1}};
    for (int i = 0; i < 16; ++i) entries.push_back({i, i, 3});
    return Example<double>(io::assemble(16, entries));
  };
  const auto solver = directSolver("Trigon_Cholesky", coupledTo(14));
  solver->numericFactorization();
  const Example<double> changed = coupledTo(13);
  solver->setA(changed.a, ::Amesos2::SYMBFACT);
  TEST_THROW(solver->numericFactorization(), PatternChanged);
  solver->symbolicFactorization();
  TEST_SMALL(solveAndCompare(solver, changed), tolerance<double>);
}

TEUCHOS_UNIT_TEST(Amesos2, RefusesWhatDoesNotFit) {
  const Example<double> example(tridiagonal<double>(10));
  TEST_THROW(directSolver("Trigon_IC0", example), InvalidArgument);
  TEST_THROW(directSolver("Trigon_QR", example), InvalidArgument);
  const auto solver = directSolver("Trigon_Cholesky", example);
  TEST_THROW(solver->solve(example.unknowns(2).get(), example.rhs(3).get()), InvalidArgument);
  TEST_THROW(solveAndCompare(solver, Example<double>(tridiagonal<double>(11))), InvalidArgument);
  TEST_SMALL(solveAndCompare(solver, example), tolerance<double>);
}

TEUCHOS_UNIT_TEST(Amesos2, SpreadsTheFactorOnEveryLayout) {
  const std::array matrices{"lap3d-12", "stokes-12", "conv-11"};
  int turn = 0;
  for (const Spread spread : allSpreads) {
    io::Matrix<double> a = gallery::make(matrices[turn++ % matrices.size()]);
    const Example<double> example(a, spread);
    const auto solver = directSolver("Trigon_Direct", example);
    solver->setParameters(Teuchos::parameterList(Teuchos::ParameterList().set("Gather", "never")));
    TEST_SMALL(solveAndCompare(solver, example, 3), 1e-8);
    TEST_EQUALITY(dynamic_cast<const Reporter&>(*solver).statistics().ranks, example.a->getComm()->getSize());
    a.values.back() = NAN;
    solver->setA(Example<double>(a, spread).a, ::Amesos2::SYMBFACT);
    TEST_THROW(solver->numericFactorization(), NotFinite);
    solver->setA(example.a, ::Amesos2::SYMBFACT);
    TEST_SMALL(solveAndCompare(solver, example), 1e-8);
  }
}

// tridiag(-1, 2, -1) has the determinant n + 1, and (i + 1) (n - j) / (n + 1) in its inverse for i <= j.
TEUCHOS_UNIT_TEST(Amesos2, GivesMoreFromItsFactorOnEveryLayout) {
  constexpr int n = 20;
  io::Matrix<double> a = tridiagonal<double>(n);
  for (double& value : a.values) value = value > 1 ? 2 : -1;
  const auto inverse = [](GlobalId i, GlobalId j) {
    return static_cast<double>((std::min(i, j) + 1) * (n - std::max(i, j))) / (n + 1);
  };
  for (const Spread spread : allSpreads) {
    const Example<double> example(a, spread);
    const auto solver = directSolver("Trigon_Direct", example);
    auto& factors = dynamic_cast<DirectFactors<double, Tpetra::MultiVector<double>>&>(*solver);
    TEST_THROW(factors.logDeterminant(), InvalidState);
    solver->numericFactorization();
    TEST_SMALL(std::abs(factors.logDeterminant().logModulus - std::log(n + 1)), 1e-13);
    const auto x = example.unknowns();
    factors.inverseDiagonal(*x);
    TEST_SMALL(example.distance(*x, [&](int row, int /*column*/) { return inverse(row, row); }), 1e-13);
    const std::vector<double> entries = factors.inverseEntries();
    const auto local = example.a->getLocalMatrixHost();
    for (int row = 0; spread != Spread::gaps && row < local.numRows(); ++row) {
      for (auto k = local.graph.row_map(row); k < local.graph.row_map(row + 1); ++k) {
        const GlobalId column = example.a->getColMap()->getGlobalElement(local.graph.entries(k));
        TEST_SMALL(std::abs(entries.at(k) - inverse(example.a->getRowMap()->getGlobalElement(row), column)), 1e-13);
      }
    }
    double pivots = static_cast<double>(factors.sparseFactors().rows.size());
    MPI_Allreduce(MPI_IN_PLACE, &pivots, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    TEST_EQUALITY(pivots, n);
    if (spread != Spread::otherVectorMaps) {
      factors.forwardSolve(*example.rhs(), *x);
      factors.backwardSolve(*x, *x);
      TEST_SMALL(example.error(*x), 1e-12);
    }

    TEST_THROW(factors.setSchurRows({-7}), InvalidArgument);
    factors.setSchurRows({example.id(n - 1), example.id(0)});
    solver->numericFactorization();
    const std::vector<double> complement = factors.schurComplement();
    TEST_SMALL(std::hypot(complement.at(3) - 1 - 1.0 / (n - 1), complement.at(1) + 1.0 / (n - 1)), 1e-14);
    // The solution is 1 in the first row, and (n - 1) % 7 more in the last.
    const auto ones = example.unknowns(1, 1);
    factors.expand(*example.rhs(), *ones);
    TEST_SMALL(
        example.distance(
            *ones, [&](int row, int column) { return example.solution(row, column) - (n - 1) % 7 * row / (n - 1.0); }),
        1e-12);
  }
}

TEUCHOS_UNIT_TEST(Amesos2, SolvesTinySystems) {
  for (const int rows : {0, 1, 2}) {
    const Example<double> example(tridiagonal<double>(rows));
    const auto solver = directSolver("Trigon_Cholesky", example);
    TEST_SMALL(solveAndCompare(solver, example), tolerance<double>);
  }
}

TEUCHOS_UNIT_TEST(Amesos2, SeveralSolversShareRanksAndSubcommunicators) {
  const auto world = Tpetra::getDefaultComm();
  const int half = world->getRank() % 2;
  const Example<double> inHalf(tridiagonal<double>(15 + half), Spread::shuffled, world->split(half, 0));
  const Example<double> inWorld(gallery::make("lap2d-6"));
  const auto first = directSolver("Trigon_Cholesky", inHalf);
  const auto second = directSolver("Trigon_Cholesky", inWorld);
  for (int round = 0; round < 3; ++round) {
    if (half == 0 || round == 1) TEST_SMALL(solveAndCompare(first, inHalf), tolerance<double>);
    TEST_SMALL(solveAndCompare(second, inWorld), tolerance<double>);
  }
}

}  // namespace
}  // namespace Trigon::test
