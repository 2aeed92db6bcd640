// Separators for any graph: grown on a coarse level, and refined on each finer one.
#pragma once

#include "direct/ordering/separator_search.hpp"

namespace Trigon::core {

class MultilevelSearch final : public SeparatorSearch {
 public:
  explicit MultilevelSearch(const Graph& whole);

  bool start(const PackedGraph& packed, Part& whole) override;
  void separate(Part& part) override;
  void descend(const Part& parent, const Buffer<int>& vertices, Part& side) override;

  /// For a part that descend() has not seen.
  void prepare(Part& part) const;
  /// Improves a separation of the part that was found in another way.
  void refine(const Part& part, Separation& separation);

 private:
  /// Used between two task scheduling points only, so that one for each thread is enough.
  struct alignas(64) Workspace {
    SeparatorRefiner refiner;
  };

  SeparatorRefiner& refiner();
  const Graph& graphOf(const Part& part) const { return part.graph.vertices() == 0 ? whole_ : part.graph; }

  const Graph& whole_;
  std::vector<Workspace> workspaces_;
};

}  // namespace Trigon::core
