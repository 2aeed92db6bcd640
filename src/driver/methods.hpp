// Solves a Tpetra system with the methods that the request names.
#pragma once

#include "driver/report.hpp"
#include "driver/request.hpp"
#include "driver/settings.hpp"
#include "driver/tpetra_objects.hpp"

namespace Trigon::driver {

template <class Scalar>
struct System {
  Teuchos::RCP<const Tpetra::CrsMatrix<Scalar>> a;
  Teuchos::RCP<const Tpetra::MultiVector<Scalar>> b;
  Teuchos::RCP<Tpetra::MultiVector<Scalar>> x;
};

/// Collective. Fills in what the report says about the methods.
template <class Scalar>
void solveSystem(const System<Scalar>& system, const Request& request, const Settings& settings, Report& report);

}  // namespace Trigon::driver
