// CG with any preconditioner, on the host or a GPU, on any number of ranks.
#pragma once

#include <memory>

#include "engine/engine.hpp"
#include "iterative/cg/iteration.hpp"
#include "iterative/cg/linear_system.hpp"

namespace Trigon::core {

/// Preconditions with the engine if there is one, else with the diagonal if `jacobi`, else not at all.
template <class T>
std::unique_ptr<Iteration<T>> makeGeneralIteration(LinearSystem<T>& system, Engine<T>* engine, bool jacobi);

}  // namespace Trigon::core
