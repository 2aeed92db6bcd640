// The Ifpack2 front end.
#pragma once

#include <Ifpack2_Details_CanChangeMatrix.hpp>
#include <Ifpack2_Preconditioner.hpp>
#include <Teuchos_ParameterListAcceptor.hpp>
#include <optional>
#include <string>

#include "Trigon/Reports.hpp"
#include "trilinos/describe.hpp"
#include "trilinos/factor_queries.hpp"
#include "trilinos/tpetra_near_null_space.hpp"
#include "trilinos/tpetra_system.hpp"

namespace Trigon::adapters {

template <class Scalar, class LO, class GO, class Node>
class Ifpack2Preconditioner final
    : public ::Ifpack2::Preconditioner<Scalar, LO, GO, Node>,
      public ::Ifpack2::Details::CanChangeMatrix<Tpetra::RowMatrix<Scalar, LO, GO, Node>>,
      public Teuchos::ParameterListAcceptor,
      public Reporter,
      public FactorQueries<Scalar, Tpetra::MultiVector<Scalar, LO, GO, Node>, TpetraSystem<Scalar, LO, GO, Node>> {
 public:
  using System = TpetraSystem<Scalar, LO, GO, Node>;
  using Matrix = typename System::Matrix;
  using Vectors = typename System::Vectors;
  using Map = Tpetra::Map<LO, GO, Node>;

  explicit Ifpack2Preconditioner(const core::SolverInfo& solver, Dialect dialect = Dialect::shared,
                                 Judge judge = Judge::caller, VectorMaps vectorMaps = VectorMaps::check)
      : solver_(solver, dialect, judge), vectorMaps_(vectorMaps) {}

  void setMatrix(const Teuchos::RCP<const Matrix>& a) override {
    solver_.forgetAnalysis();
    attach(a);
  }

  /// Like setMatrix and compute, but keeps the analysis if the pattern is the same.
  void follow(const Teuchos::RCP<const Matrix>& a) {
    attach(a);
    solver_.follow(system());
  }

  /// New options take effect with the next initialize() or compute().
  void setParameters(const Teuchos::ParameterList& list) override { nearNullSpace_.setParameters(solver_, list); }
  void initialize() override { solver_.analyze(system()); }
  void compute() override { solver_.factor(system()); }

  void apply(const Vectors& x, Vectors& y, Teuchos::ETransp transpose = Teuchos::NO_TRANS, Scalar alpha = Scalar(1),
             Scalar beta = Scalar(0)) const override {
    const core::Mode mode = transpose == Teuchos::NO_TRANS ? solver_.requestedMode()
                            : transpose == Teuchos::TRANS  ? core::Mode::transpose
                                                           : core::Mode::conjugateTranspose;
    if (solver_.factored() && !solver_.isDirect()) system().agreeOnMaps(x, y, mode);
    system().withOperands(x, y, mode,
                          [&](const FetchOperands<Scalar>& fetch) { solver_.solve(fetch, mode, alpha, beta); });
  }

  bool hasTransposeApply() const override { return true; }
  // An inverse maps the matrix's range to its domain.
  Teuchos::RCP<const Map> getDomainMap() const override { return matrix().getRangeMap(); }
  Teuchos::RCP<const Map> getRangeMap() const override { return matrix().getDomainMap(); }
  Teuchos::RCP<const Matrix> getMatrix() const override { return a_; }

  bool isInitialized() const override { return solver_.analyzed(); }
  bool isComputed() const override { return solver_.factored(); }
  int getNumInitialize() const override { return solver_.analyzeStep().count(); }
  int getNumCompute() const override { return solver_.factorStep().count(); }
  int getNumApply() const override { return solver_.solveStep().count(); }
  double getInitializeTime() const override { return solver_.analyzeStep().seconds(); }
  double getComputeTime() const override { return solver_.factorStep().seconds(); }
  double getApplyTime() const override { return solver_.solveStep().seconds(); }

  void setParameterList(const Teuchos::RCP<Teuchos::ParameterList>& list) override {
    if (!list.is_null()) setParameters(*list);
    list_ = list;
  }
  Teuchos::RCP<Teuchos::ParameterList> getNonconstParameterList() override { return list_; }
  Teuchos::RCP<Teuchos::ParameterList> unsetParameterList() override { return std::exchange(list_, Teuchos::null); }
  Teuchos::RCP<const Teuchos::ParameterList> getValidParameters() const override {
    return Teuchos::parameterList(solver_.validParameters());
  }

  const NamedSolver<Scalar>& solver() const { return solver_; }
  const auto& nearNullSpace() const { return nearNullSpace_; }
  const core::Statistics& statistics() const override { return solver_.statistics(); }
  std::string description() const override { return solver_.description(); }
  void describe(Teuchos::FancyOStream& out, const Teuchos::EVerbosityLevel level) const override {
    describeSolver(solver_, system_ ? system_->comm()->getRank() : 0, out, level);
  }

 private:
  NamedSolver<Scalar>& named() const override { return solver_; }
  void attach(const Teuchos::RCP<const Matrix>& a) {
    a_ = a;
    system_.reset();
    if (!a.is_null()) system_.emplace(a, vectorMaps_);
  }

  const Matrix& matrix() const {
    if (a_.is_null()) throw InvalidState(solver_.name() + " has no matrix. Call setMatrix first.");
    return *a_;
  }
  System& system() const override {
    matrix();
    return *system_;
  }

  mutable NamedFactorization<Scalar> solver_;
  TpetraNearNullSpace<Scalar, LO, GO, Node> nearNullSpace_;
  VectorMaps vectorMaps_;
  Teuchos::RCP<const Matrix> a_;
  mutable std::optional<System> system_;
  Teuchos::RCP<Teuchos::ParameterList> list_;
};

}  // namespace Trigon::adapters
