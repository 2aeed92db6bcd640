// The factories that trigon-solve uses. Where Trilinos has no explicit instantiation, the stock solvers would take
// an hour to compile, so the driver then has only Trigon's.
#pragma once

#include <Ifpack2_Parameters.hpp>
#include <string>

#include "Trigon/Solvers.hpp"
#include "tools/tpetra/objects.hpp"

#ifdef HAVE_IFPACK2_EXPLICIT_INSTANTIATION
#include "Trigon/Amesos2.hpp"
#include "Trigon/Ifpack2.hpp"
#endif

namespace Trigon::driver {

template <class Scalar>
struct Factories {
  using Matrix = Tpetra::CrsMatrix<Scalar>;
  using Vectors = Tpetra::MultiVector<Scalar>;
  using Pointer = Teuchos::RCP<const Matrix>;

#ifdef HAVE_IFPACK2_EXPLICIT_INSTANTIATION
  static constexpr const char* stockNote = "and those of this Trilinos";
  static bool hasSolver(const std::string& name) { return Amesos2::query(name); }
  static bool hasPreconditioner(const std::string& name) { return Ifpack2::Factory::isSupported<Matrix>(name); }
  static auto solver(const std::string& name, const Pointer& a) { return Amesos2::create<Matrix, Vectors>(name, a); }
  static auto preconditioner(const std::string& name, const Pointer& a) { return Ifpack2::Factory::create(name, a); }
#else
  static constexpr const char* stockNote = "and the stock ones if Trilinos is built with explicit instantiation";
  static bool hasSolver(const std::string& name) { return isDirectSolver(name); }
  static bool hasPreconditioner(const std::string& name) { return isFactorization(name); }
  static auto solver(const std::string& name, const Pointer& a) { return createSolver<Matrix, Vectors>(name, a); }
  static auto preconditioner(const std::string& name, const Pointer& a) { return createPreconditioner(name, a); }
#endif
};

}  // namespace Trigon::driver
