// Solves a Tpetra system with the methods that the request names.
#pragma once

#include <functional>

#include "tools/driver/report.hpp"
#include "tools/driver/request.hpp"
#include "tools/driver/settings.hpp"
#include "tools/tpetra/objects.hpp"

namespace Trigon::driver {

template <class Scalar>
struct System {
  Teuchos::RCP<const Tpetra::CrsMatrix<Scalar>> a;
  Teuchos::RCP<const Tpetra::MultiVector<Scalar>> b;
  Teuchos::RCP<Tpetra::MultiVector<Scalar>> x;
  Teuchos::RCP<const Tpetra::MultiVector<double>> coordinates;  ///< or null
  /// Errors::residual of the present x. Collective.
  std::function<double()> residual;

  std::vector<std::int64_t> schurRows;
  std::vector<Scalar> schur;
  Teuchos::RCP<Tpetra::MultiVector<Scalar>> inverseDiagonal;  ///< or null
};

/// Whether this is the name of a solver or a preconditioner.
bool isMethod(const std::string& name);

/// Whether the solver is Belos's CG, which needs Problem::initialGuess().
bool isBelosCg(const std::string& solver);

/// The solver, then its preconditioner and that one's inner solvers, as far as there are any.
Settings::Names methodsInUse(const Request& request, const Settings& settings);

/// Collective. Fills in what the report says about the methods.
template <class Scalar>
void solveSystem(System<Scalar>& system, const Request& request, const Settings& settings, Report& report);

}  // namespace Trigon::driver
