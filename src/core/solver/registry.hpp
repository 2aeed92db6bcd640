// From a solver's name to its engine.
#pragma once

#include <memory>

#include "engine/engine.hpp"

namespace Trigon::core {

/// The solver with this name. Throws InvalidArgument, with the names that there are, if there is none.
const SolverInfo& requireSolver(std::string_view name);

/// The value for Executor's `device`. Throws DeviceError if the solver needs a GPU and will not get one.
std::string deviceFor(const SolverInfo& solver, const Options& options);

/// Runs the analysis.
template <class T>
std::unique_ptr<Engine<T>> makeEngine(const SolverInfo& solver, const HermitianMatrix<T>& matrix,
                                      const Options& options, Statistics& statistics);

}  // namespace Trigon::core
