// A drop-in replacement for Ifpack2::Factory: write Trigon:: in front of it.
#pragma once

#include <Ifpack2_Factory.hpp>
#include <string>

#include "Trigon/Solvers.hpp"

namespace Trigon::Ifpack2 {

struct Factory {
  /// Trigon's preconditioner of that name, or else stock Ifpack2's.
  template <class Matrix>
  static auto create(const std::string& name, const Teuchos::RCP<const Matrix>& a) {
    return isFactorization(name) ? createPreconditioner(name, a) : ::Ifpack2::Factory::create<Matrix>(name, a);
  }

  template <class Matrix>
  static auto create(const std::string& name, const Teuchos::RCP<const Matrix>& a, int overlap) {
    if (!isFactorization(name)) return ::Ifpack2::Factory::create<Matrix>(name, a, overlap);
    if (overlap != 0) throw InvalidArgument("For an overlap, make " + name + " the subdomain solver of SCHWARZ.");
    return createPreconditioner(name, a);
  }

  template <class Matrix>
  static bool isSupported(const std::string& name) {
    return isFactorization(name) || ::Ifpack2::Factory::isSupported<Matrix>(name);
  }
};

}  // namespace Trigon::Ifpack2
