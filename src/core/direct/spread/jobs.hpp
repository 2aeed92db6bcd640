// The work of all ranks as one sequence. Each rank does its own jobs in that order and waits only for earlier ones, so
// nothing can deadlock.
//
// A dealt front becomes a chain of fronts, one for each band of pivots. The rank with that band eliminates it and sends
// the panel round, and all update their later bands in place. To the kernels, both are ordinary fronts.
#pragma once

#include <vector>

#include "direct/plan/layout.hpp"
#include "direct/spread/portions.hpp"

namespace Trigon::core {

/// An array on one rank. A part of the factor `lasts`, and the others end with their last job.
struct Block {
  int rank;
  std::int64_t size;
  bool lasts = false;
};

struct Spot {
  int block = -1;
  std::int64_t offset = 0;
};

/// The columns [begin, end) of a front's update matrix, which are contiguous.
struct Columns {
  int front, begin, end;
  Spot spot;
};

struct Job {
  enum class Kind { eliminate, update, move };

  Kind kind;
  int rank;                          ///< that a move starts from
  int firstFront = 0, endFront = 0;  ///< in a move, the one whose panel it is, or none
  int begin = 0, end = 0;            ///< the columns of a band, or none if the fronts are whole
  int factor = -1;                   ///< the block with the fronts' part of it
  std::vector<Columns> inputs = {}, outputs = {};
  Spot from = {}, to = {};
  std::int64_t size = 0;  ///< that is moved
};

struct Jobs {
  AssemblyTree tree;              ///< with chains for the dealt fronts, and without its order
  FrontLayout layout;             ///< its tiles are numbered rank by rank
  std::vector<int> tileStart;     ///< for each rank
  std::vector<int> owner;         ///< of each front
  std::vector<int> pivotsBefore;  ///< in each front's chain
  std::vector<Block> blocks;      ///< the first has the roots' update matrices
  std::vector<Job> list;
  double seconds = 0;  ///< as the model predicts
};

/// The quickest of several ways to deal a bordered tree.
Jobs planJobs(const AssemblyTree& tree, const Resources& resources);

}  // namespace Trigon::core
