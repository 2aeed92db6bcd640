#include <BelosTypes.hpp>
#include <algorithm>
#include <iostream>

#include "mpi/gathering.hpp"
#include "mpi/instantiate.hpp"
#include "trilinos/named_solver.hpp"
#include "trilinos/names.hpp"

namespace Trigon::adapters {
namespace {

constexpr const char* preconditionerKey = "Preconditioner";
constexpr const char* verbosityKey = "Verbosity";
constexpr const char* frequencyKey = "Output Frequency";
constexpr const char* streamKey = "Output Stream";

/// Belos's keys, then those of all the preconditioners.
OptionTable cgTable(double tolerance) {
  const core::CgControl defaults;
  std::vector<std::string> names;
  for (const core::SolverInfo& preconditioner : core::cgPreconditioners()) names.push_back(preconditioner.name);
  OptionTable table{
      {cgToleranceKey,
       tolerance,
       {},
       "The bound on the 2-norm of the scaled residual. In single precision the default is 1e-5."},
      {cgIterationsKey, defaults.maxIterations, {}, "The most iterations for each right-hand side."},
      {cgScalingKey,
       std::string("Norm of Initial Residual"),
       {"Norm of Initial Residual", "Norm of RHS", "None"},
       "What the residual is divided by."},
      {preconditionerKey, std::string(core::defaultCgPreconditioner), names,
       "auto is Trigon_IC0, to which a solve adds the coarse level of Trigon_TwoLevel if that will pay."},
      mpi::gatherOption(),
      {verbosityKey,
       0,
       {},
       "A sum of Belos's MsgType: 1 warns of a failure, 8 gives a summary, 16 the time, and 2 or 32 the residuals."},
      {frequencyKey,
       -1,
       {},
       "The iterations from one printed residual to the next. None is printed unless this is positive."}};
  for (const core::SolverInfo& preconditioner : core::cgPreconditioners()) {
    for (const core::OptionSpec& spec : preconditioner.options) {
      if (std::none_of(table.begin(), table.end(), [&](const auto& known) { return known.name == spec.name; })) {
        table.push_back(spec);
      }
    }
  }
  return table;
}

core::CgScaling toScaling(const std::string& choice) {
  if (choice == "None") return core::CgScaling::none;
  return choice == "Norm of RHS" ? core::CgScaling::rightHandSide : core::CgScaling::initialResidual;
}

std::ostream& lineOn(std::ostream& out, int column) { return out << cgName << ", right-hand side " << column << ": "; }

}  // namespace

template <class Scalar>
NamedCg<Scalar>::NamedCg()
    : NamedSolver<Scalar>(cgName, cgTable(core::defaultCgTolerance<Scalar>), OtherKeys::tolerate),
      out_(Teuchos::rcpFromRef<std::ostream>(std::cout)) {}

template <class Scalar>
void NamedCg<Scalar>::setParameters(const Teuchos::ParameterList& list) {
  using Stream = Teuchos::RCP<std::ostream>;
  NamedSolver<Scalar>::setParameters(list);
  if (list.isType<Stream>(streamKey) && !list.get<Stream>(streamKey).is_null()) out_ = list.get<Stream>(streamKey);
}

template <class Scalar>
typename NamedCg<Scalar>::Setup NamedCg<Scalar>::requestedSetup() const {
  const auto& name = std::get<std::string>(this->option(preconditionerKey));
  return {name, selectOptions(name, mpi::cgOptions(name), this->given())};
}

template <class Scalar>
void NamedCg<Scalar>::refresh(MatrixSource<Scalar>& source) {
  ready_ = false;
  if (Setup requested = requestedSetup(); !cg_ || requested != setup_) {
    setup_ = std::move(requested);
    cg_.emplace(setup_.first, setup_.second);
  }
  this->timeFactor([&] { cg_->setMatrix(source, this->nearNullSpace()); });
  ready_ = true;
}

template <class Scalar>
Outcome NamedCg<Scalar>::solveWith(const core::Options& overrides, const FetchOperands<Scalar>& fetch,
                                   const Progress& progress) {
  if (!ready_) throw InvalidState(this->name() + " cannot solve before its set-up has succeeded.");
  const auto value = [&](const char* key) { return overrides.count(key) > 0 ? overrides.at(key) : this->option(key); };
  core::CgControl control{std::get<double>(value(cgToleranceKey)), std::get<int>(value(cgIterationsKey)),
                          toScaling(std::get<std::string>(value(cgScalingKey))), progress};
  const int verbosity = cg_->leads() ? std::get<int>(this->option(verbosityKey)) : 0;
  const int frequency = std::get<int>(this->option(frequencyKey));
  constexpr int details = Belos::IterationDetails + Belos::StatusTestDetails;
  if (frequency > 0 && (std::get<int>(this->option(verbosityKey)) & details) != 0) {
    control.progressInterval = frequency;
    control.progress = [&](const core::CgProgress& now) {
      if (verbosity != 0)
        lineOn(*out_, now.column) << "iteration " << now.iterations << ", residual " << now.residual << std::endl;
      if (progress) progress(now);
    };
  }

  Outcome outcome{true};
  const double secondsBefore = this->solveStep().seconds();
  this->timeSolve([&] { outcome.columns = cg_->solve(fetch, control); });
  int index = 0;
  for (const core::CgResult& column : outcome.columns) {
    const int reasons =
        details + Belos::FinalSummary + (column.status != core::CgStatus::converged ? Belos::Warnings : 0);
    if ((verbosity & reasons) != 0) {
      lineOn(*out_, index) << core::toString(column.status) << " after " << column.iterations
                           << " iterations, residual " << column.residual << std::endl;
    }
    ++index;
    outcome.solved = outcome.solved && column.status == core::CgStatus::converged;
    outcome.iterations = std::max(outcome.iterations, column.iterations);
    outcome.residual = std::max(outcome.residual, column.residual);
  }
  if ((verbosity & Belos::TimingDetails) != 0)
    *out_ << cgName << ": " << this->solveStep().seconds() - secondsBefore << " s" << std::endl;
  return outcome;
}

TRIGON_INSTANTIATE_CLASS(NamedCg);

}  // namespace Trigon::adapters
