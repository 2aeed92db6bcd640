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

// These take a positive definite matrix in double.

/// A factor under a limit on its device's memory, beside cuDSS's hybrid memory mode.
Json timeStreamed(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings);
/// A factor in single precision beside one in full.
Json timeSingle(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings);
/// The complement on the last rows^(2/3) rows, which are one face of a cube.
Json timeSchur(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings);
Json timeInverse(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings);
/// Copies of the matrix with their own values, beside cuDSS's uniform batch.
Json timeBatch(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings);
/// Times nothing: what the planner predicts for a factor that is spread over GPUs, and over host ranks of one thread.
Json predictSpread(const core::Executor& executor, const io::Matrix<double>& matrix, const Settings& settings);

}  // namespace Trigon::benchmark
