// What the front ends share of DirectFactors.
#pragma once

#include "Trigon/Reports.hpp"
#include "trilinos/named_solver.hpp"

namespace Trigon::adapters {

template <class Scalar, class Vectors, class System>
class FactorQueries : public DirectFactors<Scalar, Vectors> {
  using Core = core::Factorization<Scalar>;

 public:
  void nullSpace(Vectors& basis) const final { fill(&Core::nullSpace, basis); }
  void inverseDiagonal(Vectors& diagonal) const final { fill(&Core::inverseDiagonal, diagonal); }
  void forwardSolve(const Vectors& b, Vectors& x) const final { apply(&Core::forwardSolve, b, x); }
  void backwardSolve(const Vectors& b, Vectors& x) const final { apply(&Core::backwardSolve, b, x); }
  void condense(const Vectors& b, Vectors& x) const final { apply(&Core::condense, b, x); }
  void expand(const Vectors& b, Vectors& x) const final { apply(&Core::expand, b, x); }
  core::LogDeterminant logDeterminant() const final { return factor().logDeterminant(); }
  core::SparseFactors<Scalar> sparseFactors() const final { return factor().sparseFactors(); }
  std::vector<Scalar> inverseEntries() const final { return factor().inverseEntries(); }
  std::vector<Scalar> schurComplement() const final { return factor().schurComplement(); }

  void setSchurRows(const std::vector<std::int64_t>& ids) final {
    named().setParameters(
        Teuchos::ParameterList().set(core::schurRowsKey, Teuchos::Array<int>(system().layout()->positionsOf(ids))));
    parametersChanged();
  }

 protected:
  virtual NamedSolver<Scalar>& named() const = 0;
  virtual System& system() const = 0;
  virtual void parametersChanged() {}

 private:
  mpi::Factorization<Scalar>& factor() const { return named().requireFactor(); }

  template <class Call>
  void fill(Call call, Vectors& x) const {
    system().withSolution(x, [&](const FetchOperands<Scalar>& fetch) { factor().fill(call, fetch); });
  }

  template <class Call>
  void apply(Call call, const Vectors& b, Vectors& x) const {
    system().withOperands(b, x, core::Mode::plain,
                          [&](const FetchOperands<Scalar>& fetch) { factor().apply(call, fetch); });
  }
};

}  // namespace Trigon::adapters
