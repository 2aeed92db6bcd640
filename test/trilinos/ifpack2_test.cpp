#include <Ifpack2_Details_CanChangeMatrix.hpp>
#include <numeric>

#include "support.hpp"

namespace Trigon::test {
namespace {

using core::Mode;

template <class Scalar>
auto preconditioner(const std::string& name, const Example<Scalar>& example) {
  auto made = createPreconditioner(name, example.a);
  made->setParameters(onDevice().set("Ordering", "natural"));
  return made;
}

/// Those that are exact on a tridiagonal block.
std::vector<std::string> allNames() {
  std::vector<std::string> names = namesOf(Kind::direct);
  for (const std::string& name : namesOf(Kind::preconditioner)) {
    if (!core::findSolver(name)->coarseLevel) names.push_back(name);
  }
  return names;
}

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Ifpack2, AppliesEveryModeOnEveryLayout, Scalar) {
  const auto alpha = number<Scalar>(2, 1);
  const auto beta = number<Scalar>(-3, 0.5);
  std::vector<Example<Scalar>> examples;
  for (const Spread spread : allSpreads) {
    examples.emplace_back(tridiagonal<Scalar>(25), spread);
    examples.emplace_back(withBoundaryRows(tridiagonal<Scalar>(24)), spread);
  }
  for (const Example<Scalar>& example : examples) {
    for (const std::string& name : allNames()) {
      out << name << " on layout " << &example - examples.data() << '\n';
      const auto inverse = preconditioner(name, example);
      inverse->compute();
      TEST_EQUALITY(dynamic_cast<const Reporter&>(*inverse).statistics().solver, name);
      TEST_ASSERT(dynamic_cast<const Reporter&>(*inverse).statistics().device == expectedDevice());
      for (const auto& [mode, transpose] :
           {std::pair(Mode::plain, Teuchos::NO_TRANS), std::pair(Mode::transpose, Teuchos::TRANS),
            std::pair(Mode::conjugateTranspose, Teuchos::CONJ_TRANS)}) {
        const auto b = example.rhs(2, !isDirectSolver(name), mode);
        const auto x = example.unknowns(2, std::numeric_limits<float>::quiet_NaN(), mode);
        inverse->apply(*b, *x, transpose);
        TEST_SMALL(example.error(*x), tolerance<Scalar>);
        inverse->apply(*b, *x, transpose, alpha, beta);
        const auto expected = [&](int row, int column) { return (alpha + beta) * example.solution(row, column); };
        TEST_SMALL(example.distance(*x, expected), 3 * tolerance<Scalar>);
      }
    }
  }
}

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Ifpack2, TakesAliasesAndPickedColumns, Scalar) {
  const Example<Scalar> example(tridiagonal<Scalar>(14));
  for (const std::string& name : allNames()) {
    const auto inverse = preconditioner(name, example);
    inverse->compute();
    const auto both = example.rhs(2, !isDirectSolver(name));
    inverse->apply(*both, *both);
    TEST_SMALL(example.error(*both), tolerance<Scalar>);

    const auto b = example.rhs(5, !isDirectSolver(name));
    const auto x = example.unknowns(5, 9);
    const Teuchos::Array<std::size_t> from = Teuchos::tuple<std::size_t>(4, 1, 3);
    const Teuchos::Array<std::size_t> to = Teuchos::tuple<std::size_t>(0, 4, 2);
    inverse->apply(*b->subView(from()), *x->subViewNonConst(to()));
    const auto expected = [&](int row, int column) {
      return column % 2 == 1 ? Scalar(9) : example.solution(row, column == 0 ? 4 : column == 2 ? 3 : 1);
    };
    TEST_SMALL(example.distance(*x, expected), tolerance<Scalar>);
  }
}

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Ifpack2, VerdictDoesNotDependOnTheCuts, Scalar) {
  const int rows = 12;
  const Example<Scalar> good(tridiagonal<Scalar>(rows), Spread::gaps);
  for (const std::string& name : namesOf(Kind::preconditioner)) {
    for (int row = 1; row < rows; ++row) {
      auto a = tridiagonal<Scalar>(rows);
      const auto compute = [&] { preconditioner(name, Example<Scalar>(a, Spread::gaps))->compute(); };
      entry(a, row, row - 1) *= 1 + std::numeric_limits<decltype(std::abs(Scalar()))>::epsilon();
      TEST_NOTHROW(compute());
      entry(a, row, row - 1) = 2;
      const auto pair = thrownBy<NotHermitian>(compute);
      TEST_ASSERT(pair && pair->row() + pair->column() == good.id(row) + good.id(row - 1));
      // Beside a cut, this leaves the row nothing but its diagonal in its own block.
      entry(a, row, row - 1) = 0;
      TEST_EQUALITY(thrownBy<NotHermitian>(compute).has_value(), row < rows - 1);
      entry(a, row, row - 1) = std::numeric_limits<float>::quiet_NaN();
      const auto invalid = thrownBy<NotFinite>(compute);
      TEST_ASSERT(invalid && invalid->row() == good.id(row) && invalid->column() == good.id(row - 1));
    }
  }
}

#define INSTANTIATE(Scalar)                                                            \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Ifpack2, AppliesEveryModeOnEveryLayout, Scalar) \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Ifpack2, TakesAliasesAndPickedColumns, Scalar)  \
  TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Ifpack2, VerdictDoesNotDependOnTheCuts, Scalar)
TRIGON_FOR_TPETRA_SCALARS(INSTANTIATE)

TEUCHOS_UNIT_TEST(Ifpack2, TakesOneTriangleIfTold) {
  const auto full = tridiagonal<double>(20);
  const Example<double> whole(full, Spread::shuffled);
  const Example<double> half(filtered(full, [](int row, int column, double) { return column <= row; }),
                             Spread::shuffled);
  for (const std::string& name : allNames()) {
    const auto inverse = preconditioner(name, half);
    if (!takesUnsymmetric(name)) TEST_THROW(inverse->compute(), NotHermitian);
    inverse->setParameters(Teuchos::ParameterList().set("One triangle", true));
    inverse->compute();
    const auto x = whole.unknowns();
    inverse->apply(*whole.rhs(1, !isDirectSolver(name)), *x);
    TEST_SMALL(whole.error(*x), tolerance<double>);
  }
}

TEUCHOS_UNIT_TEST(Ifpack2, AllRanksLearnOfAVectorThatIsWrongOnOne) {
  const Example<double> example(tridiagonal<double>(12));
  const auto inverse = preconditioner("Trigon_IC0", example);
  inverse->compute();
  const auto map = example.a->getRowMap();
  std::vector<GlobalId> ids(map->getMaxLocalIndex() + 1);
  std::iota(ids.begin(), ids.end(), map->getMinGlobalIndex());
  if (map->getComm()->getRank() == 0) std::swap(ids[0], ids[1]);
  const auto wrong = Example<double>::Objects::vectors(tpetra::listedMap(ids, map->getComm()), {0, 1});
  const auto x = example.unknowns();
  TEST_THROW(inverse->apply(*wrong, *x), InvalidArgument);
  inverse->apply(*example.rhs(1, true), *x);
  TEST_SMALL(example.error(*x), tolerance<double>);
}

TEUCHOS_UNIT_TEST(Ifpack2, FollowsTheInterfacesLifeCycle) {
  using RowMatrix = Tpetra::RowMatrix<double>;
  const Example<double> example(tridiagonal<double>(10));
  const auto inverse = createPreconditioner("Trigon_IC0", Teuchos::RCP<const RowMatrix>());
  inverse->setParameters(onDevice().set("Ordering", "natural").set("fact: level-of-fill", 1));
  TEST_THROW(inverse->setParameters(Teuchos::ParameterList().set("ordering", "natural")), InvalidArgument);
  TEST_THROW(inverse->initialize(), InvalidState);
  auto& changer = dynamic_cast<::Ifpack2::Details::CanChangeMatrix<RowMatrix>&>(*inverse);
  changer.setMatrix(example.a);
  inverse->initialize();
  TEST_ASSERT(inverse->isInitialized() && !inverse->isComputed());
  const auto x = example.unknowns();
  TEST_THROW(inverse->apply(*example.rhs(), *x), InvalidState);
  inverse->compute();
  TEST_THROW(inverse->apply(*example.rhs(2), *x), InvalidArgument);

  example.a->resumeFill();
  example.a->scale(4);
  TEST_THROW(inverse->compute(), InvalidArgument);
  example.a->fillComplete();
  inverse->compute();
  inverse->apply(*example.rhs(1, true), *x, Teuchos::NO_TRANS, 4);
  TEST_SMALL(example.error(*x), tolerance<double>);
  TEST_EQUALITY(inverse->getNumInitialize(), 1);
  TEST_EQUALITY(inverse->getNumCompute(), 2);
  TEST_EQUALITY(inverse->getNumApply(), 1);
  TEST_COMPARE(inverse->getApplyTime(), >, 0);
  TEST_EQUALITY(inverse->description().find("Trigon_IC0 on " + device()), 0);

  changer.setMatrix(Teuchos::null);
  TEST_ASSERT(!inverse->isInitialized() && !inverse->isComputed() && inverse->getMatrix().is_null());
}

}  // namespace
}  // namespace Trigon::test
