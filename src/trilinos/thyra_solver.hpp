// The Thyra front end for solvers.
#pragma once

#include <Teuchos_ParameterListAcceptorDefaultBase.hpp>
#include <Thyra_LinearOpSourceBase.hpp>
#include <Thyra_LinearOpWithSolveBase.hpp>
#include <Thyra_LinearOpWithSolveFactoryBase.hpp>
#include <Thyra_TpetraLinearOp.hpp>
#include <Thyra_TpetraThyraWrappers.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "Trigon/Reports.hpp"
#include "trilinos/named_solver.hpp"
#include "trilinos/names.hpp"
#include "trilinos/tpetra_near_null_space.hpp"
#include "trilinos/tpetra_system.hpp"

namespace Trigon::adapters {

/// Thyra's wrappers hold Tpetra objects with the default ordinals and node.
template <class Scalar>
struct ThyraTypes {
  using LO = Tpetra::Map<>::local_ordinal_type;
  using GO = Tpetra::Map<>::global_ordinal_type;
  using Node = Tpetra::Map<>::node_type;
  using System = TpetraSystem<Scalar, LO, GO, Node>;
  using Unwrap = Thyra::TpetraOperatorVectorExtraction<Scalar, LO, GO, Node>;
  using Source = Teuchos::RCP<const Thyra::LinearOpSourceBase<Scalar>>;

  /// Null unless the operator wraps a Tpetra::RowMatrix.
  static Teuchos::RCP<const typename System::Matrix> findMatrix(const Thyra::LinearOpSourceBase<Scalar>& source) {
    const auto* op = dynamic_cast<const Thyra::TpetraLinearOp<Scalar, LO, GO, Node>*>(source.getOp().get());
    if (op == nullptr) return Teuchos::null;
    return Teuchos::rcp_dynamic_cast<const typename System::Matrix>(op->getConstTpetraOperator());
  }

  static auto matrixOf(const Thyra::LinearOpSourceBase<Scalar>& source) {
    auto a = findMatrix(source);
    if (a.is_null()) throw InvalidArgument("Trigon needs a Thyra operator that wraps a Tpetra::RowMatrix.");
    return a;
  }
};

/// Keeps its analysis from one matrix to the next while the pattern stays the same.
template <class Scalar>
class ThyraSolver final : public virtual Thyra::LinearOpWithSolveBase<Scalar>, public Reporter {
 public:
  using Types = ThyraTypes<Scalar>;
  using Space = Teuchos::RCP<const Thyra::VectorSpaceBase<Scalar>>;
  using Vectors = Thyra::MultiVectorBase<Scalar>;
  using Criteria = Teuchos::Ptr<const Thyra::SolveCriteria<Scalar>>;

  explicit ThyraSolver(const std::string& name) : solver_(makeNamedSolver<Scalar>(name, Judge::solver)) {}

  void initialize(const typename Types::Source& source, const Teuchos::ParameterList* list) {
    uninitialize();
    if (list != nullptr) nearNullSpace_.setParameters(*solver_, *list);
    solver_->follow(system_.emplace(Types::matrixOf(*source)));
    source_ = source;
  }

  typename Types::Source uninitialize() {
    system_.reset();
    return std::exchange(source_, Teuchos::null);
  }

  Space range() const override { return source_.is_null() ? Teuchos::null : source_->getOp()->range(); }
  Space domain() const override { return source_.is_null() ? Teuchos::null : source_->getOp()->domain(); }
  const core::Statistics& statistics() const override { return solver_->statistics(); }
  std::string description() const override { return solver_->description(); }

 private:
  const Thyra::LinearOpBase<Scalar>& forward() const {
    if (source_.is_null()) throw InvalidState(solver_->name() + " has not been initialized with an operator.");
    return *source_->getOp();
  }

  bool opSupportedImpl(Thyra::EOpTransp mode) const override { return forward().opSupported(mode); }
  void applyImpl(const Thyra::EOpTransp mode, const Vectors& x, const Teuchos::Ptr<Vectors>& y, const Scalar alpha,
                 const Scalar beta) const override {
    forward().apply(mode, x, y, alpha, beta);
  }

  NamedFactorization<Scalar>* direct() const { return dynamic_cast<NamedFactorization<Scalar>*>(solver_.get()); }

  /// Belos's name for the scaling that a measure stands for, or null if Trigon_CG has none.
  static const char* scalingOf(const Thyra::SolveMeasureType& measure) {
    if (measure.numerator != Thyra::SOLVE_MEASURE_NORM_RESIDUAL) return nullptr;
    switch (measure.denominator) {
      case Thyra::SOLVE_MEASURE_ONE: return "None";
      case Thyra::SOLVE_MEASURE_NORM_RHS: return "Norm of RHS";
      case Thyra::SOLVE_MEASURE_NORM_INIT_RESIDUAL: return "Norm of Initial Residual";
      default: return nullptr;
    }
  }

  bool solveSupportsImpl(Thyra::EOpTransp mode) const override {
    return mode == Thyra::NOTRANS || (direct() != nullptr && mode != Thyra::CONJ);
  }
  bool solveSupportsSolveMeasureTypeImpl(Thyra::EOpTransp mode, const Thyra::SolveMeasureType& measure) const override {
    return solveSupportsImpl(mode) && (direct() != nullptr || measure.useDefault() || scalingOf(measure) != nullptr);
  }
  bool solveSupportsNewImpl(Thyra::EOpTransp mode, const Criteria criteria) const override {
    return solveSupportsSolveMeasureTypeImpl(mode,
                                             criteria.get() ? criteria->solveMeasureType : Thyra::SolveMeasureType());
  }

  Thyra::SolveStatus<Scalar> solveImpl(const Thyra::EOpTransp transpose, const Vectors& b,
                                       const Teuchos::Ptr<Vectors>& x, const Criteria criteria) const override {
    forward();
    if (!solveSupportsNewImpl(transpose, criteria)) {
      throw InvalidArgument(solver_->name() + " does not support this mode or measure of convergence.");
    }
    const core::Mode mode = transpose == Thyra::NOTRANS ? core::Mode::plain
                            : transpose == Thyra::TRANS ? core::Mode::transpose
                                                        : core::Mode::conjugateTranspose;
    Outcome outcome{true};
    system_->withOperands(
        *Types::Unwrap::getConstTpetraMultiVector(Teuchos::rcpFromRef(b)),
        *Types::Unwrap::getTpetraMultiVector(Teuchos::rcpFromPtr(x)), mode, [&](const FetchOperands<Scalar>& fetch) {
          outcome = direct() != nullptr
                        ? Outcome{direct()->solve(fetch, mode, 1, 0)}
                        : dynamic_cast<NamedCg<Scalar>&>(*solver_).solveWith(overridesOf(criteria), fetch, {});
        });
    Thyra::SolveStatus<Scalar> status;
    status.solveStatus = outcome.solved ? Thyra::SOLVE_STATUS_CONVERGED : Thyra::SOLVE_STATUS_UNCONVERGED;
    status.message = description();
    if (direct() == nullptr) {
      status.achievedTol = outcome.residual;
      status.extraParameters = Teuchos::parameterList();
      status.extraParameters->set("Iteration Count", outcome.iterations);
    }
    return status;
  }

  static core::Options overridesOf(const Criteria& criteria) {
    core::Options overrides;
    if (criteria.get() == nullptr) return overrides;
    if (criteria->requestedTol >= 0) overrides[cgToleranceKey] = double{criteria->requestedTol};
    if (const char* scaling = scalingOf(criteria->solveMeasureType)) overrides[cgScalingKey] = std::string(scaling);
    if (const auto& extra = criteria->extraParameters; !extra.is_null() && extra->isParameter(cgIterationsKey)) {
      overrides[cgIterationsKey] = extra->template get<int>(cgIterationsKey);
    }
    return overrides;
  }

  std::unique_ptr<NamedSolver<Scalar>> solver_;
  TpetraNearNullSpace<Scalar, typename Types::LO, typename Types::GO, typename Types::Node> nearNullSpace_;
  std::optional<typename Types::System> system_;
  typename Types::Source source_;
};

/// What Thyra's two kinds of factory have in common: a name, and a parameter list that is checked when it is set.
template <class Scalar>
class ThyraFactoryParameters : public Teuchos::ParameterListAcceptorDefaultBase {
 public:
  ThyraFactoryParameters(std::string name, Judge judge) : name_(std::move(name)), judge_(judge) {}

  const std::string& name() const { return name_; }
  void setParameterList(const Teuchos::RCP<Teuchos::ParameterList>& list) override {
    if (!list.is_null()) makeNamedSolver<Scalar>(name_, judge_)->setParameters(*list);
    setMyParamList(list);
  }
  Teuchos::RCP<const Teuchos::ParameterList> getValidParameters() const override {
    return Teuchos::parameterList(makeNamedSolver<Scalar>(name_, judge_)->validParameters());
  }

 private:
  std::string name_;
  Judge judge_;
};

template <class Scalar>
class ThyraSolverFactory final : public Thyra::LinearOpWithSolveFactoryBase<Scalar>,
                                 public ThyraFactoryParameters<Scalar> {
 public:
  using Source = typename ThyraTypes<Scalar>::Source;
  using Solver = Thyra::LinearOpWithSolveBase<Scalar>;

  explicit ThyraSolverFactory(std::string name) : ThyraFactoryParameters<Scalar>(std::move(name), Judge::solver) {}

  bool isCompatible(const Thyra::LinearOpSourceBase<Scalar>& source) const override {
    return !ThyraTypes<Scalar>::findMatrix(source).is_null();
  }

  Teuchos::RCP<Solver> createOp() const override { return Teuchos::rcp(new ThyraSolver<Scalar>(this->name())); }

  void initializeOp(const Source& source, Solver* solver, const Thyra::ESupportSolveUse /*use*/) const override {
    dynamic_cast<ThyraSolver<Scalar>&>(*solver).initialize(source, this->getParameterList().get());
  }

  void uninitializeOp(Solver* solver, Source* source,
                      Teuchos::RCP<const Thyra::PreconditionerBase<Scalar>>* preconditioner, Source* approximation,
                      Thyra::ESupportSolveUse* use) const override {
    const Source old = dynamic_cast<ThyraSolver<Scalar>&>(*solver).uninitialize();
    if (source != nullptr) *source = old;
    if (preconditioner != nullptr) *preconditioner = Teuchos::null;
    if (approximation != nullptr) *approximation = Teuchos::null;
    if (use != nullptr) *use = Thyra::SUPPORT_SOLVE_UNSPECIFIED;
  }

  std::string description() const override { return this->name(); }
};

}  // namespace Trigon::adapters
