#include <AnasaziBasicEigenproblem.hpp>
#include <AnasaziBlockKrylovSchurSolMgr.hpp>
#include <AnasaziTpetraAdapter.hpp>

#include "support.hpp"

namespace Trigon::test {
namespace {

TEUCHOS_UNIT_TEST(Anasazi, ShiftAndInvertFindsTheLowestEigenvalue) {
  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;
  const Example<double> example(gallery::make("lap2d-20"));
  const auto inverse = createInverse(example.a, "Trigon_Cholesky", onDevice());
  const auto problem = Teuchos::rcp(new Anasazi::BasicEigenproblem<double, Vectors, Operator>(inverse, example.rhs()));
  problem->setHermitian(true);
  problem->setNEV(1);
  problem->setProblem();
  auto list = Teuchos::ParameterList().set("Which", "LM").set("Num Blocks", 15).set("Convergence Tolerance", 1e-12);
  Anasazi::BlockKrylovSchurSolMgr<double, Vectors, Operator> solver(problem, list);
  TEST_ASSERT(solver.solve() == Anasazi::Converged);
  TEST_FLOATING_EQUALITY(1 / problem->getSolution().Evals.at(0).realpart, 4 - 4 * std::cos(M_PI / 21), 1e-10);
  TEST_COMPARE(inverse->getNumApply(), >, 0);
}

}  // namespace
}  // namespace Trigon::test
