// The front end for Trilinos::Details::getLinearSolver, where Ifpack2's SCHWARZ and AMESOS2 find their inner solvers.
#pragma once

#include <Trilinos_Details_LinearSolver.hpp>
#include <Trilinos_Details_LinearSolverFactory.hpp>
#include <memory>
#include <string>
#include <utility>

#include "trilinos/ifpack2_preconditioner.hpp"
#include "trilinos/names.hpp"

namespace Trigon::adapters {

template <class Scalar, class LO, class GO, class Node, template <class, class, class> class Interface>
using ForTpetra = Interface<Tpetra::MultiVector<Scalar, LO, GO, Node>, Tpetra::Operator<Scalar, LO, GO, Node>,
                            typename Teuchos::ScalarTraits<Scalar>::magnitudeType>;

template <class Scalar, class LO, class GO, class Node>
class LinearSolver final : public ForTpetra<Scalar, LO, GO, Node, Trilinos::Details::LinearSolver>,
                           public virtual Teuchos::Describable,
                           public Reporter {
 public:
  using Inverse = Ifpack2Preconditioner<Scalar, LO, GO, Node>;
  using Operator = Tpetra::Operator<Scalar, LO, GO, Node>;
  using Vectors = typename Inverse::Vectors;

  LinearSolver(const core::SolverInfo& solver, Dialect dialect, Judge judge)
      : inverse_(solver, dialect, judge, VectorMaps::ignore) {}

  void setMatrix(const Teuchos::RCP<const Operator>& a) override { inverse_.setMatrix(Inverse::System::matrixOf(a)); }
  Teuchos::RCP<const Operator> getMatrix() const override { return inverse_.getMatrix(); }
  void setParameters(const Teuchos::RCP<Teuchos::ParameterList>& list) override { inverse_.setParameterList(list); }
  /// The block relaxation of Trilinos 16 calls this before it has filled its blocks. numeric() then analyzes them.
  void symbolic() override {
    const auto a = inverse_.getMatrix();
    !a.is_null() && !a->isFillComplete() ? inverse_.setMatrix(a) : inverse_.initialize();
  }
  void numeric() override { inverse_.compute(); }
  void solve(Vectors& x, const Vectors& b) override { inverse_.apply(b, x); }

  const core::Statistics& statistics() const override { return inverse_.statistics(); }
  std::string description() const override { return inverse_.description(); }
  void describe(Teuchos::FancyOStream& out, const Teuchos::EVerbosityLevel level) const override {
    inverse_.describe(out, level);
  }

 private:
  Inverse inverse_;
};

/// Answers Trigon's names, and passes the rest to the factory whose place it has taken.
template <class Scalar, class LO, class GO, class Node>
class LinearSolverFactory final : public ForTpetra<Scalar, LO, GO, Node, Trilinos::Details::LinearSolverFactory> {
 public:
  using Base = ForTpetra<Scalar, LO, GO, Node, Trilinos::Details::LinearSolverFactory>;

  LinearSolverFactory(std::shared_ptr<Base> stock, Dialect dialect, Judge judge)
      : stock_(std::move(stock)), dialect_(dialect), judge_(judge) {}

  Teuchos::RCP<ForTpetra<Scalar, LO, GO, Node, Trilinos::Details::LinearSolver>> getLinearSolver(
      const std::string& name) override {
    if (stock_ && findFactorization(name) == nullptr) return stock_->getLinearSolver(name);
    return Teuchos::rcp(new LinearSolver<Scalar, LO, GO, Node>(requireFactorization(name), dialect_, judge_));
  }

 private:
  std::shared_ptr<Base> stock_;
  Dialect dialect_;
  Judge judge_;
};

}  // namespace Trigon::adapters
