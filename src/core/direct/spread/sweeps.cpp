#include "direct/spread/sweeps.hpp"

#include <algorithm>
#include <map>

namespace Trigon::core {

void connectSweeps(const Jobs& jobs, int rank, const std::vector<int>& firstRows, std::array<Sweep, 2>& sweeps) {
  const AssemblyTree& tree = jobs.tree;
  std::vector<const Job*> eliminations;
  std::vector<int> stageOf;                // of each of those, on its own rank
  std::vector<int> madeBy(tree.fronts());  // which of them
  int stages = 0;
  for (const Job& job : jobs.list) {
    if (job.kind != Job::Kind::eliminate) continue;
    std::fill(madeBy.begin() + job.firstFront, madeBy.begin() + job.endFront, static_cast<int>(eliminations.size()));
    eliminations.push_back(&job);
    stageOf.push_back(job.rank == rank ? stages++ : -1);
  }
  const auto stage = [&](int sweep, int elimination) -> Sweep::Stage& {
    return sweeps[sweep].stages[stageOf[elimination]];
  };

  std::vector<std::map<int, std::pair<int, int>>> wanted(eliminations.size());  // by each rank, of its solution
  for (int e = 0; e < static_cast<int>(eliminations.size()); ++e) {
    const Job& job = *eliminations[e];
    for (int f = job.firstFront; f < job.endFront; ++f) {
      const int parent = tree.parent[f];
      if (parent < job.endFront) continue;
      const Extent contributions{firstRows[f], tree.updateRows(f)};
      if (job.rank == rank && jobs.owner[parent] != rank)
        stage(0, e).sent.push_back({jobs.owner[parent], contributions});
      if (job.rank != rank && jobs.owner[parent] == rank) {
        sweeps[0].received.push_back({job.rank, contributions});
        stage(0, madeBy[parent]).awaited.push_back(contributions);
      }
      const int* end = tree.rows.data() + tree.rowStart[f + 1] - 1;  // without the border
      for (const int* row = tree.rows.data() + tree.rowStart[f]; row != end;) {
        const int source = madeBy[lowerBound(tree.firstColumn.data(), 0, tree.fronts(), *row + 1) - 1];
        const int first = *row;
        row = std::lower_bound(row, end, tree.firstColumn[eliminations[source]->endFront]);
        if (eliminations[source]->rank == job.rank) continue;
        auto& hull = wanted[source].try_emplace(job.rank, first, first).first->second;
        hull = {std::min(hull.first, first), std::max(hull.second, row[-1] + 1)};
        if (job.rank == rank) stage(1, e).awaited.push_back({first, row[-1] + 1 - first});
      }
    }
  }
  for (int e = static_cast<int>(eliminations.size()) - 1; e >= 0; --e) {
    for (const auto& [to, hull] : wanted[e]) {
      const Extent rows{hull.first, hull.second - hull.first};
      if (eliminations[e]->rank == rank) stage(1, e).sent.push_back({to, rows});
      if (to == rank) sweeps[1].received.push_back({eliminations[e]->rank, rows});
    }
  }
  std::reverse(sweeps[1].stages.begin(), sweeps[1].stages.end());
}

}  // namespace Trigon::core
