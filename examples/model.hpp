// The model problem of the examples, and the parts of main that they share.
#pragma once

#include <Teuchos_XMLParameterListHelpers.hpp>
#include <Tpetra_Core.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>

namespace example {

/// The 5-point stencil on a square grid. `east` couples a point to the next in its line.
template <class Scalar = double>
Teuchos::RCP<Tpetra::CrsMatrix<Scalar>> laplacian(int side, Scalar diagonal = 4, Scalar east = -1) {
  using Id = Tpetra::Map<>::global_ordinal_type;
  const auto map = Teuchos::rcp(new Tpetra::Map<>(Id{side} * side, 0, Tpetra::getDefaultComm()));
  const auto a = Teuchos::rcp(new Tpetra::CrsMatrix<Scalar>(map, 5));
  for (Id row = map->getMinGlobalIndex(); row <= map->getMaxGlobalIndex(); ++row) {
    const auto insert = [&](Id column, Scalar value) { a->insertGlobalValues(row, 1, &value, &column); };
    insert(row, diagonal);
    if (row % side > 0) insert(row - 1, Teuchos::ScalarTraits<Scalar>::conjugate(east));
    if (row % side < side - 1) insert(row + 1, east);
    if (row / side > 0) insert(row - side, -1);
    if (row / side < side - 1) insert(row + side, -1);
  }
  a->fillComplete();
  return a;
}

template <class Scalar>
Teuchos::RCP<Tpetra::MultiVector<Scalar>> filled(const Tpetra::CrsMatrix<Scalar>& a, double value) {
  const auto x = Teuchos::rcp(new Tpetra::MultiVector<Scalar>(a.getRowMap(), 1));
  x->putScalar(Scalar(value));
  return x;
}

inline Teuchos::RCP<Teuchos::ParameterList> parameters(int argc, char** argv) {
  if (argc == 2) return Teuchos::getParametersFromXmlFile(argv[1]);
  throw std::invalid_argument("Give the example's parameter file as the one argument.");
}

/// A copy under its plain name, since stock Amesos2 ignores a list that is not named "Amesos2".
inline Teuchos::RCP<Teuchos::ParameterList> sublist(Teuchos::ParameterList& list, const std::string& name) {
  return Teuchos::parameterList(Teuchos::ParameterList(name).setParameters(list.sublist(name)));
}

/// Prints the relative residual, and gives the status for main to return.
template <class Scalar>
int report(const std::string& method, const Tpetra::CrsMatrix<Scalar>& a, const Tpetra::MultiVector<Scalar>& x,
           const Tpetra::MultiVector<Scalar>& b) {
  Tpetra::MultiVector<Scalar> r(b, Teuchos::Copy);
  a.apply(x, r, Teuchos::NO_TRANS, Scalar(-1), Scalar(1));
  const double residual = r.getVector(0)->norm2() / b.getVector(0)->norm2();
  if (a.getComm()->getRank() == 0) std::cout << method << "\nrelative residual " << residual << '\n';
  return residual < 1e-7 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace example
