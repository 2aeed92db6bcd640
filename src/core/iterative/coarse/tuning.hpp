// The constants of the coarse level.
#pragma once

#include "runtime/scalar.hpp"

namespace Trigon::core::tuning {

/// A node follows the neighbours whose coupling is at least this share of its strongest.
inline constexpr double strongCoupling = 0.1;
/// A row whose other entries sum to less than this share of its diagonal is as good as held.
inline constexpr double heldRow = 0.1;

/// Seeds keep a distance within which there are about this many rows for each coarse vector. An aggregate gets some
/// 40% of them. Smaller ones save iterations, but cost more than that in the coarse analysis and solves.
inline constexpr double rowsNearSeed = 110;
/// A chain would need a far larger distance, and its coarse problem is cheap anyway.
inline constexpr int mostSeedDistance = 10;

/// Aggregates grow by this factor until the coarse factor has at most so many entries for each of A, or these few.
inline constexpr int aggregateGrowth = 3;
inline constexpr double mostCoarseFill = 2;
inline constexpr double fewCoarseEntries = 1e5;

/// What is left of a vector that depends on those before it, in one aggregate.
template <class T>
inline constexpr double dependentShare = 1000 * epsilon<T>;
/// The rounding errors of a singular matrix's entries could pass for a tiny eigenvalue of the coarse one. So its
/// diagonal is lowered by more than they amount to, and the direct solver holds the modes that turn negative.
template <class T>
inline constexpr RealOf<T> coarseLowering = 4 * epsilon<T>;

}  // namespace Trigon::core::tuning
