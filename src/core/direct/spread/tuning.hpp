// The thresholds of spreading and streaming. The model of the time is in machine.hpp.
#pragma once

#include <array>

namespace Trigon::core::tuning {

/// The sizes of subtrees that are tried, as shares of one rank's work. Smaller ones balance better, but leave more
/// fronts to be dealt.
inline constexpr std::array subtreeShares{1.0, 0.6, 0.35, 0.2, 0.1};
/// The bands of a dealt front for each of its ranks.
inline constexpr int bandsPerRank = 3;
/// Rank 0 gets no part of the factor if A takes this share of the subtrees' memory, and there are so many ranks.
inline constexpr double heavyMatrixShare = 0.2;
inline constexpr int ranksThatSpareOne = 8;
/// Rank 0 deals out A's values in pieces that stay in its cache.
inline constexpr int valuesPerMessage = 1 << 18;
/// One job takes at most this share of the memory, so that the copies of the jobs before it can go on.
inline constexpr double jobShare = 0.4;
/// What sending a part of the factor to the host costs, beside a block that has to come back.
inline constexpr double lastingCost = 0.01;
/// The share of the free memory that a streamed factor takes. CUDA, the safeguards and the caller need some too.
inline constexpr double usedShare = 0.85;

/// "auto" spreads a factor that fits if that saves this factor of time, and leaves quicker ones alone without asking.
inline constexpr double leastGain = 1.5;
inline constexpr double leastSpreadSeconds = 0.02;

}  // namespace Trigon::core::tuning
