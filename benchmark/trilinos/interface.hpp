// One face for every way of reaching a solver, so that the same code times them all.
#pragma once

#include <BelosLinearProblem.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Ifpack2_Preconditioner.hpp>
#include <functional>

#include "support.hpp"

namespace Trigon::benchmark {

/// A solver that has been set up.
struct Steps {
  std::function<void()> refactor;  ///< may be empty
  std::function<int()> solve;      ///< returns the iterations, if any
};

struct Interface {
  std::string solver;
  std::string route;
  Answer answer;
  std::function<Steps()> setUp;  ///< makes an object, analyzes and factors
};

template <class Scalar>
using Problem = Belos::LinearProblem<Scalar, Tpetra::MultiVector<Scalar>, Tpetra::Operator<Scalar>>;
template <class Scalar>
using Preconditioner = Teuchos::RCP<::Ifpack2::Preconditioner<Scalar>>;

template <class Scalar, class Solver>
Steps amesos2Steps(const System<Scalar>& system, const Solver& solver) {
  solver->symbolicFactorization().numericFactorization();
  return {[solver] { solver->numericFactorization(); },
          [solver, &system] {
            solver->solve(system.x.get(), system.b.get());
            return 0;
          }};
}

template <class Scalar>
Steps ifpack2Steps(const System<Scalar>& system, const Preconditioner<Scalar>& inverse) {
  inverse->initialize();
  inverse->compute();
  return {[inverse] { inverse->compute(); },
          [inverse, &system] {
            inverse->apply(*system.b, *system.x);
            return 0;
          }};
}

/// Belos's own CG. The preconditioner may be null.
Steps belosCgSteps(const System<double>& system, const Preconditioner<double>& preconditioner);

/// The stock solvers, and the routes that need a Trilinos with explicit instantiation, MueLu and Stratimikos.
void addStockInterfaces(const System<double>& system, std::vector<Interface>& interfaces);

}  // namespace Trigon::benchmark
