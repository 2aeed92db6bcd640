// The thresholds of the safeguards. Eigenvalues and singular values are those of the balanced matrix.
#pragma once

#include "runtime/scalar.hpp"

namespace Trigon::core::tuning {

/// Assembling a singular matrix leaves an eigenvalue of up to 1.5 eps, and matrices from applications come as low
/// as 2.1 eps, or 1.7 eps when balanced for pivoting.
template <class T>
inline constexpr double nullEigenvalue = 1.6 * epsilon<T>;
/// The factor's own errors move an eigenvalue by a few eps, so one below this is measured on the matrix itself.
template <class T>
inline constexpr double closeCall = 64.0 * epsilon<T>;
inline constexpr int mostInverseIterations = 12;

/// A semidefinite matrix is factored with its diagonal raised by this share, or by a multiple if that fails.
template <class T>
inline constexpr double leastShift = 4.0 * epsilon<T>;
inline constexpr double shiftGrowth = 8;
/// A pivot this far below zero, over its diagonal entry, is hardly that of a semidefinite matrix.
inline constexpr double clearlyNegative = 0.01;
/// The null vectors that are looked for with one factor.
inline constexpr int mostModes = 16;
/// The least share of a null vector's squared length that is enough for a row to be held without a search.
inline constexpr double leastHeldShare = 1e-4;

/// A product with an inverse has this many times the backward error of a substitution, at most. Beyond it the margin
/// below the promised error is gone.
inline constexpr double harmlessGrowth = 24;
/// Beyond this growth, other right-hand sides can have 20 times the error of a trial solve. Solves then go unchecked
/// only if the trial's is as small as the next.
inline constexpr double mildGrowth = 64;
template <class T>
inline constexpr double convincingError = 2.5 * epsilon<T>;

/// The backward error that a solve promises.
template <class T>
inline constexpr double promisedError = sizeof(RealOf<T>) == 4 ? 1e-5 : 1e-14;
/// An answer that is this good at once is not refined. The largest fronts leave 18 eps.
template <class T>
inline constexpr double acceptedError = 24.0 * epsilon<T>;
/// Refinement that has started goes on to this.
template <class T>
inline constexpr double refinedError = 2.0 * epsilon<T>;
/// A larger error in the held rows is no magnified rounding, but an inconsistent right-hand side.
inline constexpr double mostSpreadError = 1e-3;
inline constexpr int mostRefinementSteps = 5;
inline constexpr int gmresLength = 40;
inline constexpr int mostGmresCycles = 5;

}  // namespace Trigon::core::tuning
