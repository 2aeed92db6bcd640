// CG with Trigon_IC0 on one GPU, as a single kernel.
#pragma once

#include <memory>

#include "iterative/cg/iteration.hpp"
#include "iterative/ic0/ic0_engine.hpp"

namespace Trigon::core {

template <class T>
std::unique_ptr<Iteration<T>> makeFusedIteration(const HermitianMatrix<T>& matrix, const Ic0Engine<T>& engine);

}  // namespace Trigon::core
