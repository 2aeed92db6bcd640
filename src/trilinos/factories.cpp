// Instantiates the front ends for the types that Tpetra enables. They share one file, because reading Tpetra's headers
// takes longer than compiling them.
#include <TpetraCore_ETIHelperMacros.h>

#include <BelosSolverFactory_Tpetra.hpp>
#include <mutex>

#include "Trigon/Register.hpp"
#include "Trigon/Solvers.hpp"
#include "trilinos/amesos2_solver.hpp"
#include "trilinos/belos_manager.hpp"
#include "trilinos/kokkos_system.hpp"
#include "trilinos/linear_solver.hpp"
#include "trilinos/registry_opener.hpp"

namespace Trigon {

TPETRA_ETI_MANGLING_TYPEDEFS()

namespace adapters {

template <class Scalar, class LO, class GO, class Node>
using Registry = ForTpetra<Scalar, LO, GO, Node, Trilinos::Details::Impl::LinearSolverFactoryRepository>;

#ifdef TRIGON_CAN_OPEN_REGISTRY
#define TRIGON_OPEN_REGISTRY(...) TRIGON_OPEN_REPOSITORY(Registry<__VA_ARGS__>)
TPETRA_INSTANTIATE_SLGN_NO_ORDINAL_SCALAR(TRIGON_OPEN_REGISTRY)
#endif

namespace {

template <class Matrix, class Vector>
struct Amesos2For {
  using Scalar = CoreScalar<typename Vector::value_type>;
  using type = Amesos2Solver<Matrix, Vector, Scalar, KokkosSystem<Matrix>>;
};

template <class Matrix, class Scalar, class LO, class GO, class Node>
struct Amesos2For<Matrix, Tpetra::MultiVector<Scalar, LO, GO, Node>> {
  using type =
      Amesos2Solver<Matrix, Tpetra::MultiVector<Scalar, LO, GO, Node>, Scalar, TpetraSystem<Scalar, LO, GO, Node>>;
};

template <class Scalar, class LO, class GO, class Node>
void registerFor() {
  using Vectors = Tpetra::MultiVector<Scalar, LO, GO, Node>;
  using Operator = Tpetra::Operator<Scalar, LO, GO, Node>;
  Belos::SolverFactory<Scalar, Vectors, Operator>().addFactory(Teuchos::rcp(new BelosFactory<Scalar, LO, GO, Node>));

  using Repository = Registry<Scalar, LO, GO, Node>;
  for (const std::string package : {"Amesos2", "Ifpack2", "Trigon"}) {
    const auto factory = std::make_shared<LinearSolverFactory<Scalar, LO, GO, Node>>(
        Repository::getFactory(package), package == "Amesos2" ? Dialect::amesos2 : Dialect::shared,
        package == "Trigon" ? Judge::solver : Judge::caller /* stock preconditioners ask for these */);
    if (registryMap<Repository> != nullptr) (*registryMap<Repository>)->erase(package);
    Trilinos::Details::registerLinearSolverFactory<Vectors, Operator,
                                                   typename Teuchos::ScalarTraits<Scalar>::magnitudeType>(package,
                                                                                                          factory);
  }
}

}  // namespace
}  // namespace adapters

bool isFactorization(const std::string& name) { return adapters::findFactorization(name) != nullptr; }

bool isDirectSolver(const std::string& name) {
  return isFactorization(name) && adapters::findFactorization(name)->kind == core::SolverInfo::Kind::direct;
}

template <class Matrix, class Vector>
Teuchos::RCP<::Amesos2::Solver<Matrix, Vector>> createSolver(const std::string& name,
                                                             const Teuchos::RCP<const Matrix>& a) {
  const core::SolverInfo& solver = adapters::requireFactorization(name);
  if (!isDirectSolver(name)) throw InvalidArgument(solver.name + " is a preconditioner, not a direct solver.");
  return Teuchos::rcp(new typename adapters::Amesos2For<Matrix, Vector>::type(solver, a));
}

template <class Scalar, class LO, class GO, class Node>
Teuchos::RCP<::Ifpack2::Preconditioner<Scalar, LO, GO, Node>> createPreconditioner(
    const std::string& name, const Teuchos::RCP<const Tpetra::RowMatrix<Scalar, LO, GO, Node>>& a) {
  const auto preconditioner =
      Teuchos::rcp(new adapters::Ifpack2Preconditioner<Scalar, LO, GO, Node>(adapters::requireFactorization(name)));
  preconditioner->setMatrix(a);
  return preconditioner;
}

void registerSolvers() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Stock code no longer registers lazily once the packages' names are known.
    ::Amesos2::Details::registerLinearSolverFactory();
    ::Ifpack2::Details::registerLinearSolverFactory();
#define TRIGON_REGISTER(...) adapters::registerFor<__VA_ARGS__>();
    TPETRA_INSTANTIATE_SLGN_NO_ORDINAL_SCALAR(TRIGON_REGISTER)
  });
}

/// For preload.cpp.
extern "C" void trigonRegisterSolvers() { registerSolvers(); }

namespace {

template <class Scalar>
using KokkosScalar = typename Tpetra::RowMatrix<Scalar>::impl_scalar_type;
template <class Scalar, class Space>
using KokkosMatrix = KokkosSparse::CrsMatrix<KokkosScalar<Scalar>, int, Space>;
template <class Scalar, class Space>
using KokkosVectors = Kokkos::View<KokkosScalar<Scalar>**, Kokkos::LayoutLeft, Space>;

}  // namespace

#define TRIGON_SOLVER(Matrix, Vector, ...)                                           \
  template Teuchos::RCP<::Amesos2::Solver<Matrix<__VA_ARGS__>, Vector<__VA_ARGS__>>> \
  createSolver<Matrix<__VA_ARGS__>, Vector<__VA_ARGS__>>(const std::string&,         \
                                                         const Teuchos::RCP<const Matrix<__VA_ARGS__>>&);

#define TRIGON_FOR_TPETRA(...)                                                                     \
  TRIGON_SOLVER(Tpetra::CrsMatrix, Tpetra::MultiVector, __VA_ARGS__)                               \
  TRIGON_SOLVER(Tpetra::BlockCrsMatrix, Tpetra::MultiVector, __VA_ARGS__)                          \
  TRIGON_SOLVER(Tpetra::RowMatrix, Tpetra::MultiVector, __VA_ARGS__)                               \
  template Teuchos::RCP<::Ifpack2::Preconditioner<__VA_ARGS__>> createPreconditioner<__VA_ARGS__>( \
      const std::string&, const Teuchos::RCP<const Tpetra::RowMatrix<__VA_ARGS__>>&);

// Applications name the space of a Kokkos matrix in either way.
#define TRIGON_FOR_KOKKOS(Scalar, LO, GO, Node)                             \
  TRIGON_SOLVER(KokkosMatrix, KokkosVectors, Scalar, Node::execution_space) \
  TRIGON_SOLVER(KokkosMatrix, KokkosVectors, Scalar, Node::device_type)

TPETRA_INSTANTIATE_SLGN_NO_ORDINAL_SCALAR(TRIGON_FOR_TPETRA)
TPETRA_INSTANTIATE_SLGN_NO_ORDINAL_SCALAR(TRIGON_FOR_KOKKOS)

}  // namespace Trigon
