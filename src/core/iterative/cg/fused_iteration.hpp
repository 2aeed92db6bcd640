// CG with Trigon_IC0 on a GPU, whose two sweeps do all the work of an iteration.
#pragma once

#include <memory>

#include "iterative/cg/iteration.hpp"
#include "iterative/cg/linear_system.hpp"
#include "iterative/ic0/ic0_engine.hpp"

namespace Trigon::core {

/// `engine` is an Ic0Engine. On the host this gives the general iteration.
template <class T>
std::unique_ptr<Iteration<T>> makeIc0Iteration(LinearSystem<T>& system, Engine<T>* engine);

}  // namespace Trigon::core
