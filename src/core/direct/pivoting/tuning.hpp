// The thresholds of pivoting. Sizes are those of the balanced matrix, whose rows and columns have a length near one.
#pragma once

#include "runtime/scalar.hpp"

namespace Trigon::core::tuning {

/// Balancing stops once the squared lengths are within this factor of one, which it checks after each batch of passes.
inline constexpr double balancedSquare = 1.5;
inline constexpr int balancingBatch = 3;
inline constexpr int mostBalancingPasses = 30;
/// New values keep the old factors while their worst squared length is within this factor of what it was.
inline constexpr double balanceDrift = 3;

/// A row needs a partner if its diagonal entry is below this share of its largest.
inline constexpr double weakDiagonal = 0.01;
/// Entries within this factor of one another make equally good partners.
inline constexpr double goodPartner = 0.7;
/// Longer rows come last in the order anyway.
inline constexpr int longestPairedRow = 4096;

/// A second ordering is worth its time if pairs multiply the flops by more than this, to more than this for each entry
/// of A.
inline constexpr double tolerableFlopsRatio = 2.5;
inline constexpr double tolerableFlops = 1000;

/// A pivot is at least this share of all that it could be exchanged for. Below 1 / sqrt(2), so that the magnitudes of
/// complex numbers still make a 2 by 2 pivot regular.
inline constexpr float pivotShare = 0.5F;
/// A pivot this small is replaced by one. That is right if the rest of its row and column is noise too.
template <class T>
inline constexpr RealOf<T> nullPivot = epsilon<T>;
template <class T>
inline constexpr RealOf<T> noiseEntry = 4 * epsilon<T>;

/// Entries of the factor are recorded from this size on.
inline constexpr float largeEntry = 4;
/// The growth, which is a product of two such entries, at which pivots are postponed. The limit starts at the first
/// number, and falls to the second as the matrix comes near to singular.
template <class T>
inline constexpr double mostGrowth = sizeof(RealOf<T>) == 4 ? 1e4 : 1e8;
template <class T>
inline constexpr double tightGrowth = sizeof(RealOf<T>) == 4 ? 2e2 : 1e4;
/// In between, it keeps eps times growth times the condition below this, so that refinement converges quickly.
inline constexpr double slowestContraction = 0.01;
/// Once the limit is passed, pivots are postponed from this share of it on, so that the next values pass as well.
inline constexpr double postponedShare = 0.1;
/// Pivots that have to share a tile.
inline constexpr int largestGroup = 8;
/// The plans that are tried for one set of values. Each settles at least the lowest fronts that had offenders.
inline constexpr int mostRounds = 60;
/// Offenders that move within a front can push one another over the edge of a tile for ever. One round in this many
/// breaks that cycle.
inline constexpr int roundsOfPatience = 7;

}  // namespace Trigon::core::tuning
