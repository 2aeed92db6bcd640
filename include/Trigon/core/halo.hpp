// How the core reaches other ranks without knowing MPI.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace Trigon::core {

/// An array of which rank r has the items from starts[r] up to starts[r + 1], and `root` has all.
struct Shares {
  int root = 0;
  std::vector<std::int64_t> starts;
};

/// Ties one rank's rows to the others'. Ghosts are the entries of x that this rank needs and others own. All functions
/// are collective, and work on host memory.
template <class Scalar>
struct Halo {
  int ghosts = 0;
  std::vector<int> sentRows;  ///< the local rows whose values `exchange` is given, in that order; repeats are allowed
  /// Sends sentRows.size() values and receives `ghosts` values.
  std::function<void(const Scalar* sent, Scalar* received)> exchange;
  /// Replaces `count` numbers by their sums over all ranks, with the same bits on each.
  std::function<void(double* values, int count)> sum;

  // Only a coarse level needs the next three.
  int rank = 0;
  int ranks = 0;
  /// Moves items of so many bytes from each rank's share to the root's whole array, or else back.
  std::function<void(const Shares& shares, std::size_t bytesEach, bool toRoot, const void* from, void* to)> move;

  bool exchangesOnDevice = false;  ///< `exchange` also takes device memory
};

}  // namespace Trigon::core
