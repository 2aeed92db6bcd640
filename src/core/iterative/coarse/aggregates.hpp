// Clusters of strongly coupled nodes.
#pragma once

#include "sparse/nodes.hpp"
#include "sparse/prepared_matrix.hpp"

namespace Trigon::core {

/// Rows that are dense, or coupled to nothing, belong to none.
struct Aggregates {
  int count = 0;
  Array<int> ofRow;    ///< or -1
  Array<int> starts;   ///< of each aggregate's members
  Array<int> members;  ///< rows, ascending within an aggregate
};

/// Each node joins the nearest of some seeds, which are so far apart that about `nodesNear` nodes are nearer to one
/// than the next is. Waits for the device.
template <class T>
Aggregates aggregate(const PreparedMatrix<T>& matrix, const Nodes& nodes, double nodesNear);

}  // namespace Trigon::core
