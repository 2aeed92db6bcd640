// CG with an Ifpack2 preconditioner. The same program runs three parameter files:
//   cg_ic0.xml      Belos's CG with Trigon_IC0
//   fused_cg.xml    Trigon_CG, which keeps the whole iteration on the GPU
//   schwarz.xml     stock Schwarz with an overlap, and Trigon_Cholesky on each subdomain
#include <Trigon/Ifpack2.hpp>
#include <Trigon/Register.hpp>

#include "belos_cg.hpp"

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  Trigon::registerSolvers();
  const auto parameters = example::parameters(argc, argv);
  const auto a = example::laplacian(parameters->get<int>("Side"));
  const auto name = parameters->get<std::string>("Preconditioner");

  const auto preconditioner = Trigon::Ifpack2::Factory::create<Tpetra::RowMatrix<double>>(name, a);
  preconditioner->setParameters(parameters->sublist("Ifpack2"));
  preconditioner->initialize();
  preconditioner->compute();

  return example::iterate(a, preconditioner, *parameters);
}
