// Threads that stand in for the ranks of a spread factor.
#pragma once

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "Trigon/core/ranks.hpp"

namespace Trigon::test {

/// The caller is rank 0. A message moves as late as it may, so that a deadlock or a buffer that is used too soon shows.
class ThreadCrew {
 public:
  /// The last rank takes its memory from `allocator`, if given.
  explicit ThreadCrew(int ranks, bool takesDeviceMemory = false, core::Allocator* allocator = nullptr);
  ~ThreadCrew();

  core::Placement placement(core::Placement own = {}) const;
  /// The bytes that have gone from one helper to another, and those that lay on a GPU.
  std::size_t bytesBetweenHelpers() const;
  std::size_t bytesOnDevice() const;

  /// A new crew of TRIGON_TEST_RANKS ranks, if that is set. It lasts as long as a test can need it.
  static const ThreadCrew* fromEnvironment();

 private:
  struct Post;
  class Rank;

  std::shared_ptr<Post> post_;
  std::vector<std::unique_ptr<core::Ranks>> ranks_;
  std::vector<std::thread> threads_;
};

}  // namespace Trigon::test
