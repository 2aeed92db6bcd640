// Where one rank's blocks lie while its jobs run: all in the arena, or else partly in host memory.
#pragma once

#include <map>
#include <vector>

#include "direct/spread/jobs.hpp"

namespace Trigon::core {

/// A job's blocks.
struct Visit {
  struct Use {
    bool writes = false;
    std::int64_t address = 0;  ///< in the arena
  };
  /// A whole block, between that address and its place in host memory.
  struct Copy {
    int block;
    std::int64_t address;
  };

  std::map<int, Use> uses;
  bool message = false;                       ///< its blocks are still busy until the next visit that is none
  std::vector<Copy> loads = {}, stores = {};  ///< before it and after it
};

struct Residence {
  std::int64_t arenaSize = 0, hostSize = 0;
  /// For each block, its place in either at the end, or -1. One that lasts has at least one of them.
  std::vector<std::int64_t> inArena, onHost;
};

/// Fills in the addresses and the copies. Throws OutOfMemory if one visit needs more than `window`.
Residence placeBlocks(const std::vector<Block>& blocks, std::vector<Visit>& visits, std::int64_t window);

}  // namespace Trigon::core
