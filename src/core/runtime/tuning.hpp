// The tuning constants of loops, copies and allocations.
#pragma once

#include <cstddef>
#include <cstdint>

namespace Trigon::core::tuning {

/// Up to here a step on the host ends before the same on a GPU would, with its copies.
inline constexpr int mostRowsForHost = 256;
/// A larger matrix is not analyzed on the host to see whether it is worth starting CUDA.
inline constexpr std::int64_t mostEntriesForLateStart = 300000;
/// Shorter host loops do not pay for waking the threads.
inline constexpr int hostGrain = 2048;
/// Edges or vertices that are worth a task of their own.
inline constexpr int taskGrain = 1 << 15;
/// What one thread copies at a time: enough to pay for waking it, and little enough to share a slot of the ring.
inline constexpr std::size_t copyGrainBytes = std::size_t{128} << 10;

/// The pinned ring. One slot is filled while others travel, and pinning more would slow the first call.
inline constexpr std::size_t ringSlots = 4;
inline constexpr std::size_t slotBytes = std::size_t{2} << 20;
/// A download this short is bound by its latency, to which the ring only adds.
inline constexpr std::size_t directBytes = 4096;

/// Growing the pool is slower than cudaMalloc, so it serves only the sizes where a call's fixed cost matters.
inline constexpr std::size_t largestPooledBytes = std::size_t{128} << 20;
/// Idle memory up to this size stays in the pool, so that an analysis does not map its temporaries again and again.
inline constexpr std::uint64_t idlePoolBytes = std::uint64_t{256} << 20;
/// Asking for the free memory takes longer than a factorization below this size.
inline constexpr std::int64_t leastCheckedBytes = std::int64_t{128} << 20;

}  // namespace Trigon::core::tuning
