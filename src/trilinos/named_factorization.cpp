#include "mpi/instantiate.hpp"
#include "trilinos/named_solver.hpp"

namespace Trigon::adapters {
namespace {

constexpr const char* reuseKey = "Reuse analysis";
constexpr const char* mueluNullSpaceKey = "fix nullspace";

OptionTable tableOf(const core::SolverInfo& solver, Dialect dialect, Judge judge, bool cached) {
  OptionTable table = judge == Judge::caller ? mpi::judgedByCaller(solver) : solver.options;
  if (cached)
    table.push_back({reuseKey, true, {}, "Whether analyses are shared with earlier and later solver managers."});
  if (dialect == Dialect::shared) {
    if (solver.kind == core::SolverInfo::Kind::direct)
      table.push_back({mueluNullSpaceKey, false, {}, "MueLu's key. True sets Null pivots to fix."});
    return table;
  }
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
NamedFactorization<Scalar>::NamedFactorization(const core::SolverInfo& solver, Dialect dialect, Judge judge,
                                               core::AnalysisCache* cache)
    : NamedSolver<Scalar>(solver.name, tableOf(solver, dialect, judge, cache != nullptr),
                          dialect == Dialect::amesos2 ? OtherKeys::refuse : OtherKeys::tolerate),
      solver_(solver),
      cache_(cache),
      analyzeStep_(solver.name, "analyze") {}

template <class Scalar>
core::Options NamedFactorization<Scalar>::engineOptions() const {
  core::Options options;
  for (const core::OptionSpec& spec : solver_.options) options[spec.name] = this->option(spec.name);
  if (core::isSetTo(this->given(), mueluNullSpaceKey, true)) options[core::nullPivotsKey] = std::string("fix");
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
}

template <class Scalar>
void NamedFactorization<Scalar>::analyze(MatrixSource<Scalar>& source) {
  forgetAnalysis();
  analyzedWith_ = engineOptions();
  core::AnalysisCache* cache = core::isSetTo(this->given(), reuseKey, false) ? nullptr : cache_;
  analyzeStep_.run([&] { factorization_.emplace(solver_, analyzedWith_, source, cache); });
}

template <class Scalar>
void NamedFactorization<Scalar>::factor(MatrixSource<Scalar>& source) {
  if (!analyzed() || optionsChanged()) analyze(source);
  factored_ = false;
  this->timeFactor([&] { factorization_->factor(source, this->nearNullSpace()); });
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
bool NamedFactorization<Scalar>::solve(const FetchOperands<Scalar>& fetch, core::Mode mode, Scalar alpha, Scalar beta,
                                       const std::function<void()>& meanwhile) {
  if (!factored_) throw InvalidState(solver_.name + " cannot be applied before a factorization has succeeded.");
  bool solved = false;
  this->timeSolve([&] { solved = factorization_->solve(fetch, mode, alpha, beta, meanwhile); });
  return solved;
}

template <class Scalar>
mpi::Factorization<Scalar>& NamedFactorization<Scalar>::requireFactor() {
  if (!upToDate()) throw InvalidState(solver_.name + " has no factor before a factorization has succeeded.");
  return *factorization_;
}

template <class Scalar>
Outcome NamedFactorization<Scalar>::solveSystem(MatrixSource<Scalar>& source, const FetchOperands<Scalar>& fetch,
                                                const Progress& /*progress*/) {
  // An incomplete factorization serves MueLu as a smoother this way, but has not solved the system.
  const auto attempt = [&](const std::function<void()>& meanwhile) -> Outcome {
    return {solve(fetch, core::Mode::plain, Scalar(1), Scalar(0), meanwhile) && isDirect(), 1};
  };
  // Hashing a matrix on the host takes as long as a solve on the GPU, so both run at once. A change stops all ranks
  // before x is written, which IC0's ranks cannot agree on.
  const auto layout = source.layout();
  const bool overlaps = this->statistics().device == core::Memory::device && !source.placement().deviceVectors &&
                        (isDirect() || layout->comm.size() == 1);
  if (overlaps && !layout->comm.any(!this->fits(source))) {
    try {
      return attempt([&] {
        if (!this->hasSameEntries(source)) throw InvalidState("The matrix has changed.");
      });
    } catch (const Error&) {  // if the old factor was not the cause, it comes again
    }
  }
  this->follow(source);
  return attempt({});
}

TRIGON_INSTANTIATE_CLASS(NamedFactorization);

}  // namespace Trigon::adapters
