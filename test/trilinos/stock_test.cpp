// Trigon beside the stock solvers, and under the stock matrix classes and eigensolvers.
#include <Tpetra_BlockCrsMatrix.hpp>
#include <Trilinos_Details_LinearSolver.hpp>
#include <Trilinos_Details_LinearSolverFactory.hpp>

#include "Trigon/Amesos2.hpp"
#include "Trigon/Ifpack2.hpp"
#include "support.hpp"

#ifdef HAVE_AMESOS2_EPETRA
#include <Epetra_MpiComm.h>
#endif

namespace Trigon::test {
namespace {

using Matrix = Tpetra::CrsMatrix<double>;
using Vectors = Tpetra::MultiVector<double>;

// On several ranks, the KLU2 of Trilinos 13.2 gives wrong answers all by itself.
tpetra::CommPointer oneRank() { return Tpetra::getDefaultComm()->split(Tpetra::getDefaultComm()->getRank(), 0); }

TEUCHOS_UNIT_TEST(Stock, Amesos2FactoryServesBothKindsOfName) {
  const Example<double> example(gallery::make("lap2d-6"), Spread::even, oneRank());
  TEST_ASSERT(!Amesos2::query("Trigon_IC0") && !Amesos2::query("nothing"));
  TEST_THROW((Amesos2::create<Matrix, Vectors>("nothing", example.a)), std::invalid_argument);
  for (const std::string name : {"Trigon_Cholesky", "KLU2"}) {
    TEST_ASSERT(Amesos2::query(name));
    const auto solver = Amesos2::create<Matrix, Vectors>(name, example.a, example.unknowns(), example.rhs());
    solver->setParameters(Teuchos::parameterList(Teuchos::ParameterList().set("Trigon_Cholesky", onDevice())));
    solver->symbolicFactorization().numericFactorization().solve();
    TEST_EQUALITY(solver->name(), name);
    TEST_SMALL(example.error(*solver->getX()), tolerance<double>);
  }
}

TEUCHOS_UNIT_TEST(Stock, Amesos2FactoryTakesRawPointersAndNoName) {
  const Example<double> example(gallery::make("lap2d-6"), Spread::even, oneRank());
  const Teuchos::RCP<const Matrix> a = example.a;
  const Teuchos::RCP<const Vectors> b = example.rhs();
  const auto x = example.unknowns();
  for (const auto& [solver, name] :
       {std::pair(Amesos2::create("Trigon_Cholesky", a.get(), x.get(), b.get()), "Trigon_Cholesky"),
        {Amesos2::create(a.get(), x.get(), b.get()), "KLU2"},
        {Amesos2::create(a, x, b), "KLU2"}}) {
    x->putScalar(0);
    solver->solve();
    TEST_EQUALITY(solver->name(), name);
    TEST_SMALL(example.error(*x), tolerance<double>);
  }
}

#ifdef HAVE_AMESOS2_EPETRA
TEUCHOS_UNIT_TEST(Stock, Amesos2FactoryLeavesEpetraToStock) {
  const Epetra_Map map(1, 0, Epetra_MpiComm(MPI_COMM_SELF));
  Epetra_CrsMatrix a(Copy, map, 1);
  const int column = 0;
  const double value = 4;
  a.InsertGlobalValues(0, 1, &value, &column);
  a.FillComplete();
  Epetra_MultiVector x(map, 1);
  Epetra_MultiVector b(map, 1);
  b.PutScalar(2);
  Amesos2::create("KLU2", &a, &x, &b)->symbolicFactorization().numericFactorization().solve();
  TEST_EQUALITY(x[0][0], 0.5);
  TEST_THROW(Amesos2::create("Trigon_Cholesky", &a, &x, &b), InvalidArgument);
}
#endif

TEUCHOS_UNIT_TEST(Stock, Ifpack2FactoryServesBothKindsOfName) {
  const Example<double> example(tridiagonal<double>(20));
  auto list = onDevice().set("Ordering", "natural").set("subdomain solver name", "RILUK");
  for (const std::string name : {"Trigon_IC0", "RILUK", "SCHWARZ"}) {
    TEST_ASSERT(Ifpack2::Factory::isSupported<Matrix>(name));
    const auto preconditioner = Ifpack2::Factory::create<Matrix>(name, example.a);
    TEST_EQUALITY(dynamic_cast<const Reporter*>(preconditioner.get()) != nullptr, name == "Trigon_IC0");
    preconditioner->setParameters(list);
    preconditioner->initialize();
    preconditioner->compute();
    const auto x = example.unknowns();
    preconditioner->apply(*example.rhs(1, true), *x);
    TEST_SMALL(example.error(*x), tolerance<double>);
  }
  TEST_THROW(Ifpack2::Factory::create<Matrix>("Trigon_IC0", example.a, 1), InvalidArgument);
}

TEUCHOS_UNIT_TEST(Stock, RegistryStillHasKlu) {
  const Example<double> example(tridiagonal<double>(20), Spread::even, oneRank());
  const auto solver = Trilinos::Details::getLinearSolver<Vectors, Tpetra::Operator<double>, double>("Amesos2", "KLU2");
  solver->setMatrix(example.a);
  solver->symbolic();
  solver->numeric();
  const auto x = example.unknowns();
  solver->solve(*x, *example.rhs());
  TEST_SMALL(example.error(*x), tolerance<double>);
}

TEUCHOS_UNIT_TEST(Stock, BlockAndRowMatricesAreInput) {
  using Blocks = Tpetra::BlockCrsMatrix<double>;
  const Example<double> mesh(tridiagonal<double>(9), Spread::shuffled);
  const auto a = Teuchos::rcp(new Blocks(*mesh.a->getCrsGraph(), 2));
  const auto& rows = *mesh.a->getRowMap();
  for (int row = 0; row <= rows.getMaxLocalIndex(); ++row) {
    for (const int step : {-1, 0, 1}) {
      const int column = mesh.a->getColMap()->getLocalElement(rows.getGlobalElement(row) + step);
      // The blocks beside the diagonal are not symmetric, so reading them transposed would show.
      const std::array<double, 4> block =
          step == 0 ? std::array{9.0, 1.0, 1.0, 8.0} : std::array{1.0, 1.0 + step, 1.0 - step, -1.0};
      if (column >= 0) a->replaceLocalValues(row, &column, block.data(), 1);
    }
  }
  Vectors expected(a->getDomainMap(), 2);
  Vectors b(a->getRangeMap(), 2);
  expected.randomize();
  a->apply(expected, b);
  const auto errorOf = [&](const auto& solver) {
    Vectors x(a->getDomainMap(), 2);
    solver->setParameters(Teuchos::parameterList(onDevice()));
    solver->solve(&x, &b);
    x.update(-1, expected, 1);
    return x.getVector(0)->normInf() + x.getVector(1)->normInf();
  };
  TEST_SMALL(errorOf(Amesos2::create<Blocks, Vectors>("Trigon_Cholesky", a)), tolerance<double>);
  TEST_SMALL(errorOf(Amesos2::create<Tpetra::RowMatrix<double>, Vectors>("Trigon_Cholesky", a)), tolerance<double>);
}

TEUCHOS_UNIT_TEST(Stock, ReplicatedAndOverlappingRowMaps) {
  const auto comm = Tpetra::getDefaultComm();
  const auto diagonal = [](const MapPointer& rows, const MapPointer& vectors) {
    const auto a = Teuchos::rcp(new Matrix(rows, 1));
    for (int row = 0; row <= rows->getMaxLocalIndex(); ++row) {
      a->insertGlobalValues(rows->getGlobalElement(row), Teuchos::tuple(rows->getGlobalElement(row)),
                            Teuchos::tuple(4.0));
    }
    a->fillComplete(vectors, vectors);
    return a;
  };
  const MapPointer everywhere = Teuchos::rcp(new tpetra::Map(5, 0, comm, Tpetra::LocallyReplicated));
  Vectors x(everywhere, 1);
  x.putScalar(comm->getRank() + 1);
  createInverse(diagonal(everywhere, everywhere), "Trigon_Cholesky", onDevice())->apply(x, x);
  TEST_EQUALITY(x.getData(0)[4], (comm->getRank() + 1) / 4.0);

  if (comm->getSize() == 1) return;
  const MapPointer overlapping = tpetra::listedMap({0, comm->getRank() + 1}, comm);
  TEST_THROW(createInverse(diagonal(overlapping, tpetra::uniformMap(comm->getSize() + 1, comm))), InvalidArgument);
}

}  // namespace
}  // namespace Trigon::test
