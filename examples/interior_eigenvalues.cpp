// All eigenvalues near a shift inside the spectrum. The inertia at both ends of the interval tells how many there are,
// and shift-and-invert finds them, so none is missed.
#include <AnasaziBasicEigenproblem.hpp>
#include <AnasaziBlockKrylovSchurSolMgr.hpp>
#include <AnasaziTpetraAdapter.hpp>
#include <Trigon/Solvers.hpp>

#include "model.hpp"

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  const auto parameters = example::parameters(argc, argv);
  const double shift = parameters->get<double>("Shift");
  const double radius = parameters->get<double>("Radius");
  const auto shifted = [&](double by) { return example::laplacian(parameters->get<int>("Side"), 3.4 - by, -0.7); };
  const auto countBelow = [&](double bound) {
    const auto inverse = Trigon::createInverse(shifted(bound), "Trigon_LDL");
    return dynamic_cast<const Trigon::Reporter&>(*inverse).statistics().inertia.value().negative;
  };
  const int count = countBelow(shift + radius) - countBelow(shift - radius);

  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;
  const auto a = shifted(shift);
  const auto start = example::filled(*a, 0);
  start->randomize();
  const auto problem =
      Teuchos::rcp(new Anasazi::BasicEigenproblem<double, Vectors, Operator>(Trigon::createInverse(a), start));
  problem->setHermitian(true);
  problem->setNEV(count);
  problem->setProblem();
  auto list =
      Teuchos::ParameterList().set("Which", "LM").set("Num Blocks", 4 * count).set("Convergence Tolerance", 1e-10);
  Anasazi::BlockKrylovSchurSolMgr<double, Vectors, Operator>(problem, list).solve();

  int found = 0;
  for (const auto& value : problem->getSolution().Evals) {
    if (std::abs(1 / value.realpart) > radius) continue;
    ++found;
    if (a->getComm()->getRank() == 0)
      std::cout << found << " of " << count << ": " << shift + 1 / value.realpart << '\n';
  }
  return found == count ? EXIT_SUCCESS : EXIT_FAILURE;
}
