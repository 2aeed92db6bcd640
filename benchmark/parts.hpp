// The parts of the benchmark. Each times its engines on one matrix, and returns one object for each engine with at
// least "engine" and "correct". Times are in milliseconds, under keys that end in "_ms".
#pragma once

#include "harness.hpp"

namespace Trigon::benchmark {

template <class Scalar>
Json timeDirectSolvers(const core::Executor& executor, const io::Matrix<Scalar>& matrix, const Settings& settings);

}  // namespace Trigon::benchmark
