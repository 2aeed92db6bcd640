// The parts of the benchmark. Each times its engines on one matrix, and returns one object for each engine with at
// least "engine" and "correct". Times are in milliseconds, under keys that end in "_ms".
#pragma once

#include "harness.hpp"

namespace Trigon::benchmark {

template <class Scalar>
Json timeDirectSolvers(const core::Executor& executor, const io::Matrix<Scalar>& matrix, const Settings& settings);

/// Set-up and application of both IC0 engines. Needs cuSPARSE, which checks the answers.
template <class Scalar>
Json timeIc0(const core::Executor& executor, const io::Matrix<Scalar>& matrix, const Settings& settings);

/// Whole solves by Trigon_CG, by hypre's CG with BoomerAMG, and by the loop of library calls that goes by the name
/// cuSPARSE_CG.
template <class Scalar>
Json timeCg(const core::Executor& executor, const io::Matrix<Scalar>& matrix, const Settings& settings);

}  // namespace Trigon::benchmark
