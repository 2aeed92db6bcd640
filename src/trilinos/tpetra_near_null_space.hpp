// "Coordinates" and "Nullspace" in a parameter list, as MueLu takes them.
#pragma once

#include <Teuchos_ParameterList.hpp>
#include <string>

#include "trilinos/named_solver.hpp"
#include "trilinos/tpetra_vectors.hpp"

namespace Trigon::adapters {

/// It keeps the application's multivectors, which are read at each factorization.
template <class Scalar, class LO, class GO, class Node>
class TpetraNearNullSpace {
 public:
  /// Gives the list to the solver. Multivectors that it lacks stay. If it throws, nothing has changed.
  void setParameters(NamedSolver<Scalar>& solver, const Teuchos::ParameterList& list) {
    TpetraNearNullSpace given;
    for (const std::string& name : {std::string(), std::string("user data"), solver.name()}) {
      if (!solver.hasCoarseLevel() || (!name.empty() && !list.isSublist(name))) continue;
      const Teuchos::ParameterList& part = name.empty() ? list : list.sublist(name);
      find(part, nullspaceKey, given.vectors_);
      find(part, coordinatesKey, given.coordinates_);
    }
    solver.setParameters(list);
    adopt(solver, given);
  }

  /// Gives the solver the multivectors that another has.
  void adopt(NamedSolver<Scalar>& solver, const TpetraNearNullSpace& other) {
    const TpetraNearNullSpace before = *this;
    if (!other.vectors_.is_null()) vectors_ = other.vectors_;
    if (!other.coordinates_.is_null()) coordinates_ = other.coordinates_;
    if (vectors_.get() != before.vectors_.get() || coordinates_.get() != before.coordinates_.get())
      solver.setNearNullSpace(*this);
  }

  mpi::NearNullSpace<Scalar> operator()() const { return {copy<Scalar>(vectors_), copy<double>(coordinates_)}; }

 private:
  template <class Value>
  using Vectors = Tpetra::MultiVector<Value, LO, GO, Node>;

  template <class Given>
  static void find(const Teuchos::ParameterList& list, const std::string& key, Teuchos::RCP<const Given>& found) {
    if (list.isType<Teuchos::RCP<Given>>(key)) {
      found = list.get<Teuchos::RCP<Given>>(key);
    } else if (list.isType<Teuchos::RCP<const Given>>(key)) {
      found = list.get<Teuchos::RCP<const Given>>(key);
    } else if (list.isParameter(key)) {
      throw InvalidArgument("\"" + key + "\" must be a " + Teuchos::TypeNameTraits<Teuchos::RCP<Given>>::name() +
                            ", not a " + list.getEntry(key).getAny().typeName() + ".");
    }
  }

  template <class Value, class Given>
  static mpi::HostVectors<Value> copy(const Teuchos::RCP<const Given>& given) {
    if (given.is_null()) return {};
    LocalVectors<const Given, const typename Given::scalar_type> local(*given);
    const auto view = local.open(core::Memory::host);
    mpi::HostVectors<Value> result{view.rows, view.columns};
    for (int j = 0; j < view.columns; ++j) {
      const auto* column = view.data + j * view.stride;
      result.values.insert(result.values.end(), column, column + view.rows);
    }
    return result;
  }

  Teuchos::RCP<const Vectors<Scalar>> vectors_;
  Teuchos::RCP<const Vectors<typename Teuchos::ScalarTraits<Scalar>::magnitudeType>> coordinates_;
};

}  // namespace Trigon::adapters
