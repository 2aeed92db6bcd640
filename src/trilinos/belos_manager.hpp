// The Belos front end, for Trigon_CG and the factorizations alike.
#pragma once

#include <BelosCustomSolverFactory.hpp>
#include <BelosSolverManager.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "Trigon/Solvers.hpp"
#include "trilinos/analysis_cache.hpp"
#include "trilinos/ifpack2_preconditioner.hpp"
#include "trilinos/names.hpp"

namespace Trigon::adapters {

/// Belos has no call that says that the values have changed, and its own solvers need none. So each solve checks
/// whether they have, and factors again if so.
template <class Scalar, class LO, class GO, class Node, class Vectors = Tpetra::MultiVector<Scalar, LO, GO, Node>,
          class Operator = Tpetra::Operator<Scalar, LO, GO, Node>>
class BelosManager final : public Belos::SolverManager<Scalar, Vectors, Operator>,
                           public IterationReporter,
                           public FactorQueries<Scalar, Vectors, TpetraSystem<Scalar, LO, GO, Node>> {
 public:
  using Base = Belos::SolverManager<Scalar, Vectors, Operator>;
  using Problem = Belos::LinearProblem<Scalar, Vectors, Operator>;
  using Magnitude = typename Teuchos::ScalarTraits<Scalar>::magnitudeType;

  explicit BelosManager(const std::string& name)
      : solver_(makeNamedSolver<Scalar>(name, Judge::caller, &managersAnalyses())) {}

  Teuchos::RCP<Base> clone() const override { return Teuchos::rcp(new BelosManager(solver_->name())); }

  void setParameters(const Teuchos::RCP<Teuchos::ParameterList>& list) override {
    if (!list.is_null()) nearNullSpace_.setParameters(*solver_, *list);
  }
  Teuchos::RCP<const Teuchos::ParameterList> getValidParameters() const override {
    return Teuchos::parameterList(solver_->validParameters());
  }
  Teuchos::RCP<const Teuchos::ParameterList> getCurrentParameters() const override {
    return Teuchos::parameterList(solver_->currentParameters());
  }

  /// Sets up at once if the problem has its operator, so that MueLu's set-up is the one that takes the time.
  void setProblem(const Teuchos::RCP<Problem>& problem) override {
    problem_ = problem;
    if (!problem.is_null() && !problem->getOperator().is_null()) solver_->follow(currentSystem());
  }

  const Problem& getProblem() const override {
    if (problem_.is_null()) throw InvalidState(solver_->name() + " has no problem. Call setProblem first.");
    return *problem_;
  }

  void reset(const Belos::ResetType /*type*/) override { outcome_ = {}; }

  Belos::ReturnType solve() override {
    const Problem& problem = getProblem();
    if (problem.getLHS().is_null() || problem.getRHS().is_null()) {
      throw InvalidState(solver_->name() + " needs a problem with both its vectors.");
    }
    outcome_ = {};
    System& system = currentSystem();
    system.withOperands(
        *problem.getRHS(), *problem.getLHS(), core::Mode::plain,
        [&](const FetchOperands<Scalar>& fetch) { outcome_ = solver_->solveSystem(system, fetch, progress_); });
    return outcome_.solved ? Belos::Converged : Belos::Unconverged;
  }

  int getNumIters() const override { return outcome_.iterations; }
  Magnitude achievedTol() const override { return static_cast<Magnitude>(outcome_.residual); }
  bool isLOADetected() const override {
    return std::any_of(results().begin(), results().end(),
                       [](const core::CgResult& result) { return result.status == core::CgStatus::stagnated; });
  }

  const core::Statistics& statistics() const override { return solver_->statistics(); }
  const std::vector<core::CgResult>& results() const override { return outcome_.columns; }
  void onProgress(Progress progress) override { progress_ = std::move(progress); }
  std::string description() const override { return solver_->description(); }
  void describe(Teuchos::FancyOStream& out, const Teuchos::EVerbosityLevel level) const override {
    describeSolver(*solver_, system_ ? system_->comm()->getRank() : 0, out, level);
  }

 private:
  using System = TpetraSystem<Scalar, LO, GO, Node>;

  NamedSolver<Scalar>& named() const override { return *solver_; }
  System& system() const override {
    if (!system_) throw InvalidState(solver_->name() + " has no operator. Call setProblem first.");
    return *system_;
  }

  System& currentSystem() {
    const Teuchos::RCP<const Operator> op = problem_->getOperator();
    if (!system_ || op.get() != followed_) {
      followed_ = nullptr;
      system_.emplace(System::matrixOf(op));
      followed_ = op.get();
    }
    if (isCg(solver_->name())) {
      adopt(problem_->getLeftPrec().get());
      adopt(problem_->getRightPrec().get());
    }
    return *system_;
  }

  /// Trigon_CG fuses the preconditioner into its iteration, so it makes its own like the problem's.
  void adopt(const Operator* preconditioner) {
    if (preconditioner == nullptr) return;
    const auto* ours = dynamic_cast<const Ifpack2Preconditioner<Scalar, LO, GO, Node>*>(preconditioner);
    if (ours == nullptr) {
      throw InvalidArgument(solver_->name() +
                            " cannot apply the problem's preconditioner. Choose one with the parameter "
                            "\"Preconditioner\", or use Belos's CG.");
    }
    Teuchos::ParameterList list = ours->solver().currentParameters();
    if (list.get<std::string>("Device") == "auto") list.remove("Device");  // the manager's own choice then holds
    solver_->setParameters(list.set("Preconditioner", ours->solver().name()));
    nearNullSpace_.adopt(*solver_, ours->nearNullSpace());
  }

  std::unique_ptr<NamedSolver<Scalar>> solver_;
  TpetraNearNullSpace<Scalar, LO, GO, Node> nearNullSpace_;
  Teuchos::RCP<Problem> problem_;
  mutable std::optional<System> system_;
  const Operator* followed_ = nullptr;
  Outcome outcome_;
  Progress progress_;
};

template <class Scalar, class LO, class GO, class Node>
class BelosFactory final : public Belos::CustomSolverFactory<Scalar, Tpetra::MultiVector<Scalar, LO, GO, Node>,
                                                             Tpetra::Operator<Scalar, LO, GO, Node>> {
 public:
  using Manager = BelosManager<Scalar, LO, GO, Node>;

  Teuchos::RCP<typename Manager::Base> getSolver(const std::string& name,
                                                 const Teuchos::RCP<Teuchos::ParameterList>& list) override {
    if (!isSupported(name)) return Teuchos::null;
    const auto manager = Teuchos::rcp(new Manager(name));
    manager->setParameters(list);
    return manager;
  }

  bool isSupported(const std::string& name) const override { return isCg(name) || findFactorization(name) != nullptr; }
  std::vector<std::string> supportedSolverNames() const override { return allNames(); }
  int numSupportedSolvers() const override { return static_cast<int>(allNames().size()); }
};

}  // namespace Trigon::adapters
