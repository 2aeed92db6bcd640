// A solver as Trilinos sees it, with a name, a parameter list and timers. The front ends add Tpetra's types to this.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "mpi/solvers.hpp"
#include "trilinos/names.hpp"
#include "trilinos/parameters.hpp"
#include "trilinos/step.hpp"

namespace Trigon::adapters {

using mpi::FetchOperands;
using mpi::MatrixSource;

struct Outcome {
  bool solved = false;
  int iterations = 0;
  double residual = 0;
  std::vector<core::CgResult> columns;
};

using Progress = std::function<void(const core::CgProgress&)>;

/// What factorizations and Trigon_CG have in common, which is what a Belos manager needs.
template <class Scalar>
class NamedSolver {
 public:
  virtual ~NamedSolver() = default;

  const std::string& name() const { return name_; }
  /// Earlier settings stay unless the list has them again. If it throws, nothing has changed.
  virtual void setParameters(const Teuchos::ParameterList& list);
  Teuchos::ParameterList validParameters() const { return toParameters(name_, table_); }
  Teuchos::ParameterList currentParameters() const { return toParameters(name_, table_, given_); }

  virtual bool hasCoarseLevel() const = 0;
  /// For the factorizations from now on.
  void setNearNullSpace(mpi::FetchNearNullSpace<Scalar> fetch) {
    nearNullSpace_ = std::move(fetch);
    followedLayout_.reset();
  }

  /// Gets ready to solve with the matrix as it is now, redoing no more than has changed.
  void follow(MatrixSource<Scalar>& source);
  /// Follows the matrix, and solves.
  virtual Outcome solveSystem(MatrixSource<Scalar>& source, const FetchOperands<Scalar>& fetch,
                              const Progress& progress) = 0;
  virtual mpi::Factorization<Scalar>& requireFactor() { throw InvalidState(name_ + " has no factor."); }

  const core::Statistics& statistics() const { return summary().statistics; }
  const std::string& description() const { return summary().description; }
  const Step& factorStep() const { return factorStep_; }
  const Step& solveStep() const { return solveStep_; }

 protected:
  NamedSolver(std::string name, OptionTable table, OtherKeys otherKeys);

  /// Factors the matrix, after a new analysis if its pattern has changed.
  virtual void refresh(MatrixSource<Scalar>& source) = 0;
  /// Whether the last factorization succeeded, and with the present options.
  virtual bool upToDate() const = 0;

  /// Whether follow() would have nothing to do on this rank, unless the entries have changed.
  bool fits(MatrixSource<Scalar>& source) const { return source.layout() == followedLayout_ && upToDate(); }
  bool hasSameEntries(MatrixSource<Scalar>& source) const;

  const core::OptionValue& option(const std::string& key) const { return resolved_.at(key); }
  const core::Options& given() const { return given_; }
  const mpi::FetchNearNullSpace<Scalar>& nearNullSpace() const { return nearNullSpace_; }
  /// Null until it is set up.
  virtual const mpi::Summary* presentSummary() const = 0;
  void timeFactor(const std::function<void()>& work) { factorStep_.run(work); }
  void timeSolve(const std::function<void()>& work) { solveStep_.run(work); }

 private:
  const mpi::Summary& summary() const { return presentSummary() != nullptr ? *presentSummary() : notSetUp_; }

  std::string name_;
  OptionTable table_;
  OtherKeys otherKeys_;
  core::Options given_, resolved_;
  mpi::FetchNearNullSpace<Scalar> nearNullSpace_;
  const mpi::Summary notSetUp_{{name_}, name_ + ", not set up"};
  Step factorStep_, solveStep_;
  std::shared_ptr<const mpi::Layout> followedLayout_;
  std::uint64_t followedPrint_ = 0;
};

/// Whose conventions for parameter lists apply.
enum class Dialect {
  amesos2,  ///< the list is the solver's alone, and may hold Amesos2's general keys
  shared    ///< the list may hold other solvers' keys
};

/// Who judges a direct solver's answer.
enum class Judge {
  solver,  ///< so a singular matrix or an inaccurate answer is an error
  caller   ///< an outer iteration, or whoever reads a status, so the solver goes on
};

template <class Scalar>
class NamedFactorization final : public NamedSolver<Scalar> {
 public:
  /// With a cache there is the parameter "Reuse analysis".
  NamedFactorization(const core::SolverInfo& solver, Dialect dialect, Judge judge,
                     core::AnalysisCache* cache = nullptr);

  void analyze(MatrixSource<Scalar>& source);
  /// Analyzes first if that has not been done with the present options.
  void factor(MatrixSource<Scalar>& source);
  /// Returns what the core's solve does.
  bool solve(const FetchOperands<Scalar>& fetch, core::Mode mode, Scalar alpha, Scalar beta,
             const std::function<void()>& meanwhile = {});
  Outcome solveSystem(MatrixSource<Scalar>& source, const FetchOperands<Scalar>& fetch,
                      const Progress& progress) override;
  mpi::Factorization<Scalar>& requireFactor() override;

  void forgetAnalysis();
  void forgetFactor() { factored_ = false; }
  bool isDirect() const { return solver_.kind == core::SolverInfo::Kind::direct; }
  bool hasCoarseLevel() const override { return solver_.coarseLevel; }
  bool analyzed() const { return factorization_.has_value(); }
  bool factored() const { return factored_; }
  /// Whether setParameters has changed an option since the analysis.
  bool optionsChanged() const { return analyzed() && analyzedWith_ != engineOptions(); }
  /// The mode that the parameter "Transpose" asks for.
  core::Mode requestedMode() const;
  const Step& analyzeStep() const { return analyzeStep_; }

 private:
  void refresh(MatrixSource<Scalar>& source) override;
  bool upToDate() const override { return factored_ && !optionsChanged(); }
  const mpi::Summary* presentSummary() const override { return analyzed() ? &factorization_->summary() : nullptr; }
  core::Options engineOptions() const;

  const core::SolverInfo& solver_;
  core::AnalysisCache* cache_;
  Step analyzeStep_;
  std::optional<mpi::Factorization<Scalar>> factorization_;
  core::Options analyzedWith_;
  bool factored_ = false;
};

inline constexpr const char* cgToleranceKey = "Convergence Tolerance";
inline constexpr const char* cgIterationsKey = "Maximum Iterations";
inline constexpr const char* cgScalingKey = "Implicit Residual Scaling";

template <class Scalar>
class NamedCg final : public NamedSolver<Scalar> {
 public:
  NamedCg();

  void setParameters(const Teuchos::ParameterList& list) override;
  bool hasCoarseLevel() const override { return true; }
  Outcome solveSystem(MatrixSource<Scalar>& source, const FetchOperands<Scalar>& fetch,
                      const Progress& progress) override {
    this->follow(source);
    return solveWith({}, fetch, progress);
  }
  /// With other values for the keys above, for this solve only.
  Outcome solveWith(const core::Options& overrides, const FetchOperands<Scalar>& fetch, const Progress& progress);

 private:
  using Setup = std::pair<std::string, core::Options>;  ///< the preconditioner and its options

  void refresh(MatrixSource<Scalar>& source) override;
  bool upToDate() const override { return ready_ && setup_ == requestedSetup(); }
  const mpi::Summary* presentSummary() const override { return ready_ ? &cg_->summary() : nullptr; }
  Setup requestedSetup() const;

  std::optional<mpi::ConjugateGradient<Scalar>> cg_;
  Teuchos::RCP<std::ostream> out_;  ///< Belos's "Output Stream"
  Setup setup_;
  bool ready_ = false;
};

/// Trigon_CG or a factorization, for a parameter list that it may share with others.
template <class Scalar>
std::unique_ptr<NamedSolver<Scalar>> makeNamedSolver(const std::string& name, Judge judge,
                                                     core::AnalysisCache* cache = nullptr) {
  if (isCg(name)) return std::make_unique<NamedCg<Scalar>>();
  return std::make_unique<NamedFactorization<Scalar>>(requireFactorization(name), Dialect::shared, judge, cache);
}

}  // namespace Trigon::adapters
