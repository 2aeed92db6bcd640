// Stock Belos CG with a preconditioner, as several examples use it.
#pragma once

#include <BelosSolverFactory_Tpetra.hpp>
#include <BelosTpetraAdapter.hpp>

#include "model.hpp"

namespace example {

/// Solves with the Belos solver that the list names, and gives the status for main to return.
inline int iterate(const Teuchos::RCP<Tpetra::CrsMatrix<double>>& a,
                   const Teuchos::RCP<const Tpetra::Operator<double>>& preconditioner, Teuchos::ParameterList& list) {
  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;
  const auto b = filled(*a, 1);
  const auto x = filled(*a, 0);
  const auto problem = Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(a, x, b));
  problem->setLeftPrec(preconditioner);
  problem->setProblem();

  const auto name = list.get<std::string>("Solver");
  const auto solver = Belos::SolverFactory<double, Vectors, Operator>().create(name, sublist(list, "Belos"));
  solver->setProblem(problem);
  if (solver->solve() != Belos::Converged) return EXIT_FAILURE;
  return report(name + ": " + std::to_string(solver->getNumIters()) + " iterations", *a, *x, *b);
}

}  // namespace example
