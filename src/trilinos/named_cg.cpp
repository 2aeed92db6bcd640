#include <algorithm>

#include "mpi/gathering.hpp"
#include "mpi/instantiate.hpp"
#include "trilinos/named_solver.hpp"
#include "trilinos/names.hpp"

namespace Trigon::adapters {
namespace {

constexpr const char* preconditionerKey = "Preconditioner";

/// Belos's keys, then those of all the preconditioners.
OptionTable cgTable() {
  const core::CgControl defaults;
  std::vector<std::string> names;
  for (const core::SolverInfo& preconditioner : core::cgPreconditioners()) names.push_back(preconditioner.name);
  OptionTable table{{cgToleranceKey, defaults.tolerance, {}, "The bound on the 2-norm of the scaled residual."},
                    {cgIterationsKey, defaults.maxIterations, {}, "The most iterations for each right-hand side."},
                    {cgScalingKey,
                     std::string("Norm of Initial Residual"),
                     {"Norm of Initial Residual", "Norm of RHS", "None"},
                     "What the residual is divided by."},
                    {preconditionerKey, std::string(core::defaultCgPreconditioner), names,
                     "Each rank preconditions its own block with this."},
                    mpi::gatherOption()};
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

}  // namespace

template <class Scalar>
NamedCg<Scalar>::NamedCg() : NamedSolver<Scalar>(cgName, cgTable(), OtherKeys::tolerate) {}

template <class Scalar>
typename NamedCg<Scalar>::Setup NamedCg<Scalar>::requestedSetup() const {
  const auto& name = std::get<std::string>(this->option(preconditionerKey));
  const auto& all = core::cgPreconditioners();
  const auto chosen = std::find_if(all.begin(), all.end(), [&](const auto& other) { return other.name == name; });
  OptionTable table = chosen->options;
  table.push_back(mpi::gatherOption());
  return {name, selectOptions(name, table, this->given())};
}

template <class Scalar>
void NamedCg<Scalar>::refresh(MatrixSource<Scalar>& source) {
  ready_ = false;
  this->clearSummary();
  if (Setup requested = requestedSetup(); !cg_ || requested != setup_) {
    setup_ = std::move(requested);
    cg_.emplace(setup_.first, setup_.second);
  }
  this->timeFactor([&] { cg_->setMatrix(source); });
  this->setSummary(cg_->summary());
  ready_ = true;
}

template <class Scalar>
Outcome NamedCg<Scalar>::solveWith(const core::Options& overrides, const FetchOperands<Scalar>& fetch,
                                   const Progress& progress) {
  if (!ready_) throw InvalidState(this->name() + " cannot solve before its set-up has succeeded.");
  const auto value = [&](const char* key) { return overrides.count(key) > 0 ? overrides.at(key) : this->option(key); };
  const core::CgControl control{std::get<double>(value(cgToleranceKey)), std::get<int>(value(cgIterationsKey)),
                                toScaling(std::get<std::string>(value(cgScalingKey))), progress};
  Outcome outcome{true};
  this->timeSolve([&] { outcome.columns = cg_->solve(fetch, control); });
  for (const core::CgResult& column : outcome.columns) {
    outcome.solved = outcome.solved && column.status == core::CgStatus::converged;
    outcome.iterations = std::max(outcome.iterations, column.iterations);
    outcome.residual = std::max(outcome.residual, column.residual);
  }
  return outcome;
}

TRIGON_INSTANTIATE_CLASS(NamedCg);

}  // namespace Trigon::adapters
