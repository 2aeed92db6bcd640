#include "mpi/instantiate.hpp"
#include "trilinos/named_solver.hpp"

namespace Trigon::adapters {
namespace {

OptionTable tableOf(const core::SolverInfo& solver, Dialect dialect) {
  OptionTable table = solver.options;
  if (dialect == Dialect::shared) return table;
  table.push_back({"Transpose", false, {}, "Solve with the conjugate transpose."});
  table.push_back({"IsContiguous", true, {}, "Has no effect: any global ids work."});
  table.push_back({"Iterative refinement", false, {}, "True sets Refinement steps to the number below."});
  table.push_back({"Number of iterative refinements", 2, {}, "Counts only with Iterative refinement."});
  table.push_back({"Verboes for iterative refinement", false, {}, "Has no effect."});  // as Amesos2 spells it
  if (solver.name == "cuSOLVER_Cholesky") table.push_back({"Reorder", true, {}, "False sets Ordering to natural."});
  return table;
}

}  // namespace

template <class Scalar>
NamedFactorization<Scalar>::NamedFactorization(const core::SolverInfo& solver, Dialect dialect)
    : NamedSolver<Scalar>(solver.name, tableOf(solver, dialect),
                          dialect == Dialect::amesos2 ? OtherKeys::refuse : OtherKeys::tolerate),
      solver_(solver),
      analyzeStep_(solver.name, "analyze") {}

template <class Scalar>
core::Options NamedFactorization<Scalar>::engineOptions() const {
  core::Options options = selectOptions(solver_.name, solver_.options, this->given());
  if (core::isSetTo(this->given(), "Reorder", false)) options["Ordering"] = std::string("natural");
  if (core::isSetTo(this->given(), "Iterative refinement", true)) {
    options["Refinement steps"] = this->option("Number of iterative refinements");
  }
  return options;
}

template <class Scalar>
core::Mode NamedFactorization<Scalar>::requestedMode() const {
  return core::isSetTo(this->given(), "Transpose", true) ? core::Mode::conjugateTranspose : core::Mode::plain;
}

template <class Scalar>
void NamedFactorization<Scalar>::forgetAnalysis() {
  factored_ = false;
  factorization_.reset();
  this->clearSummary();
}

template <class Scalar>
void NamedFactorization<Scalar>::analyze(MatrixSource<Scalar>& source) {
  forgetAnalysis();
  analyzedWith_ = engineOptions();
  analyzeStep_.run([&] { this->setSummary(factorization_.emplace(solver_, analyzedWith_, source).summary()); });
}

template <class Scalar>
void NamedFactorization<Scalar>::factor(MatrixSource<Scalar>& source) {
  if (!analyzed() || optionsChanged()) analyze(source);
  factored_ = false;
  this->timeFactor([&] { factorization_->factor(source); });
  this->setSummary(factorization_->summary());
  factored_ = true;
}

template <class Scalar>
void NamedFactorization<Scalar>::refresh(MatrixSource<Scalar>& source) {
  try {
    factor(source);
  } catch (const PatternChanged&) {
    forgetAnalysis();
    factor(source);
  }
}

template <class Scalar>
void NamedFactorization<Scalar>::solve(const FetchOperands<Scalar>& fetch, core::Mode mode, Scalar alpha, Scalar beta) {
  if (!factored_) throw InvalidState(solver_.name + " cannot be applied before a factorization has succeeded.");
  this->timeSolve([&] { factorization_->solve(fetch, mode, alpha, beta); });
}

template <class Scalar>
Outcome NamedFactorization<Scalar>::solveSystem(const FetchOperands<Scalar>& fetch, const Progress& /*progress*/) {
  solve(fetch, core::Mode::plain, Scalar(1), Scalar(0));
  // An incomplete factorization serves MueLu as a smoother this way, but has not solved the system.
  return {isDirect(), 1};
}

TRIGON_INSTANTIATE_CLASS(NamedFactorization);

}  // namespace Trigon::adapters
