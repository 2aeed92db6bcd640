// The Amesos2 front end.
#pragma once

#include <Amesos2_Solver_decl.hpp>
#include <string>

#include "trilinos/amesos2_status.hpp"
#include "trilinos/describe.hpp"
#include "trilinos/factor_queries.hpp"

namespace Trigon::adapters {

/// A phase that is called is redone from the matrix as it is now, and earlier phases that are missing run first.
template <class Matrix, class Vector, class Scalar, class System>
class Amesos2Solver final : public ::Amesos2::Solver<Matrix, Vector>,
                            public Reporter,
                            public FactorQueries<Scalar, Vector, System> {
 public:
  using Base = ::Amesos2::Solver<Matrix, Vector>;

  Amesos2Solver(const core::SolverInfo& solver, const Teuchos::RCP<const Matrix>& a)
      : system_(a), solver_(solver, Dialect::amesos2, Judge::solver) {}

  /// The ordering is part of the symbolic phase, so this only starts over.
  Base& preOrdering() override {
    keepOnly(::Amesos2::CLEAN);
    StatusWriter::finish(status_, ::Amesos2::PREORDERING);
    return *this;
  }

  Base& symbolicFactorization() override {
    if (!status_.preOrderingDone()) preOrdering();
    keepOnly(::Amesos2::PREORDERING);
    solver_.analyze(system_);
    StatusWriter::setFactorEntries(status_, statistics().factorEntries);
    StatusWriter::finish(status_, ::Amesos2::SYMBFACT);
    return *this;
  }

  Base& numericFactorization() override {
    if (!status_.symbolicFactorizationDone()) symbolicFactorization();
    keepOnly(::Amesos2::SYMBFACT);
    solver_.factor(system_);
    StatusWriter::finish(status_, ::Amesos2::NUMFACT);
    return *this;
  }

  void solve() override { solve(x_.get(), b_.get()); }
  void solve(const Teuchos::Ptr<Vector> x, const Teuchos::Ptr<const Vector> b) const override {
    solve(x.get(), b.get());
  }
  void solve(Vector* x, const Vector* b) const override {
    if (x == nullptr || b == nullptr) throw InvalidArgument(name() + " needs both X and B to solve.");
    // As in stock Amesos2, this const call runs the phases that are missing.
    if (!status_.numericFactorizationDone()) const_cast<Amesos2Solver*>(this)->numericFactorization();
    const core::Mode mode = solver_.requestedMode();
    system_.withOperands(*b, *x, mode, [&](const FetchOperands<Scalar>& fetch) { solver_.solve(fetch, mode, 1, 0); });
    StatusWriter::finish(status_, ::Amesos2::SOLVE);
  }

  Base& setParameters(const Teuchos::RCP<Teuchos::ParameterList>& list) override {
    if (!list.is_null()) solver_.setParameters(*list);
    parametersChanged();
    return *this;
  }

  Teuchos::RCP<const Teuchos::ParameterList> getValidParameters() const override {
    const Teuchos::ParameterList own = solver_.validParameters();
    const auto list = Teuchos::parameterList("Amesos2");
    list->setEntry("Transpose", own.getEntry("Transpose"));
    list->sublist(name()).setParameters(own);
    return list;
  }

  void setA(const Teuchos::RCP<const Matrix> a, ::Amesos2::EPhase keep) override {
    system_ = System(a);
    keepOnly(keep);
    StatusWriter::clearCountsAfter(status_, keep);
  }

  // As in stock Amesos2, the setters take ownership of raw pointers.
  void setA(const Matrix* a, ::Amesos2::EPhase keep) override { setA(Teuchos::rcp(a), keep); }
  void setX(Vector* x) override { x_ = Teuchos::rcp(x); }
  void setB(const Vector* b) override { b_ = Teuchos::rcp(b); }
  void setX(const Teuchos::RCP<Vector> x) override { x_ = x; }
  void setB(const Teuchos::RCP<const Vector> b) override { b_ = b; }
  const Teuchos::RCP<Vector> getX() override { return x_; }
  const Teuchos::RCP<const Vector> getB() override { return b_; }
  Vector* getXRaw() override { return x_.get(); }
  const Vector* getBRaw() override { return b_.get(); }

  bool matrixShapeOK() override { return system_.isSquare(); }
  Teuchos::RCP<const Teuchos::Comm<int>> getComm() const override { return system_.comm(); }
  ::Amesos2::Status& getStatus() const override { return status_; }
  const core::Statistics& statistics() const override { return solver_.statistics(); }
  std::string name() const override { return solver_.name(); }
  std::string description() const override { return solver_.description(); }

  void describe(Teuchos::FancyOStream& out, const Teuchos::EVerbosityLevel level) const override {
    describeSolver(solver_, getComm()->getRank(), out, level);
  }

  void printTiming(Teuchos::FancyOStream& out, const Teuchos::EVerbosityLevel level) const override {
    if (getComm()->getRank() != 0 || level == Teuchos::VERB_NONE) return;
    out << name() << '\n';
    const Teuchos::OSTab tab(out);
    printStep(out, "analyze", solver_.analyzeStep());
    printStep(out, "factor", solver_.factorStep());
    printStep(out, "solve", solver_.solveStep());
  }

  void getTiming(Teuchos::ParameterList& timing) const override {
    timing.set("Total symbolic factorization time", solver_.analyzeStep().seconds());
    timing.set("Total numeric factorization time", solver_.factorStep().seconds());
    timing.set("Total solve time", solver_.solveStep().seconds());
  }

 private:
  NamedSolver<Scalar>& named() const override { return solver_; }
  System& system() const override { return system_; }
  void parametersChanged() override {
    if (solver_.optionsChanged()) keepOnly(::Amesos2::CLEAN);
  }

  void keepOnly(::Amesos2::EPhase phase) {
    if (phase < ::Amesos2::SYMBFACT) solver_.forgetAnalysis();
    if (phase < ::Amesos2::NUMFACT) solver_.forgetFactor();
    StatusWriter::fallBackTo(status_, phase);
  }

  mutable System system_;
  mutable NamedFactorization<Scalar> solver_;
  mutable ::Amesos2::Status status_;
  Teuchos::RCP<Vector> x_;
  Teuchos::RCP<const Vector> b_;
};

}  // namespace Trigon::adapters
