// Moves pivots up the assembly tree, as the delayed pivots of a dynamic solver do, but once for many factorizations.
#pragma once

#include <vector>

#include "direct/symbolic/assembly_tree.hpp"

namespace Trigon::core {

/// Pivots form small groups, which are eliminated within one tile. They are named by their positions in the tree that
/// this starts from.
class Postponement {
 public:
  /// Step k of the new tree is position sequence[k] of the same front, if there is a sequence.
  explicit Postponement(AssemblyTree base, const std::vector<int>& sequence = {});

  int positionOf(int row) const { return positionOf_[row]; }
  /// Merges two groups, one of which lies above the other, in the place of the later. Refuses to exceed `most` members.
  bool join(int a, int b, int most);
  /// Moves a group to the end of the front that holds another pivot, unless it is further up already.
  void delay(int position, int other);

  AssemblyTree tree();

 private:
  int lastOf(int position);

  AssemblyTree base_;
  std::vector<int> frontOf_, positionOf_;
  std::vector<int> later_;      ///< a later member of each pivot's group, or itself for the last
  std::vector<int> members_;    ///< for a last member
  std::vector<int> delayedTo_;  ///< for a last member, a front or -1
};

}  // namespace Trigon::core
