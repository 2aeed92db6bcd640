#include "direct/pivoting/paired_tree.hpp"

#include <algorithm>

#include "direct/ordering/ordering.hpp"
#include "direct/pivoting/postponement.hpp"
#include "direct/pivoting/tuning.hpp"
#include "direct/plan/buckets.hpp"

namespace Trigon::core {
namespace {

/// `pairs` are rows of the matrix.
AssemblyTree orderMerged(const Pattern& pattern, Options options, const std::vector<std::pair<int, int>>& pairs) {
  std::vector<int> groupOf(pattern.rows, -1);
  for (const auto& [weak, partner] : pairs) groupOf[std::max(weak, partner)] = std::min(weak, partner);
  int groups = 0;
  for (int& group : groupOf) group = group < 0 ? groups++ : groupOf[group];
  const Buckets<int> members(groups, [&](const auto& emit) {
    for (int row = 0; row < pattern.rows; ++row) emit(groupOf[row], row);
  });
  const AssemblyTree merged = buildAssemblyTree(mergeRows(pattern, groupOf, groups), options);
  std::vector<int> order;
  for (const int group : merged.order)
    order.insert(order.end(), members.items.begin() + members.start[group],
                 members.items.begin() + members.start[group + 1]);
  options["Permutation"] = std::move(order);
  AssemblyTree tree = buildAssemblyTree(pattern, options, true);
  tree.ordering = merged.ordering;
  Postponement postponement(std::move(tree));
  for (const auto& [weak, partner] : pairs)
    postponement.join(postponement.positionOf(weak), postponement.positionOf(partner), 2);
  return postponement.tree();
}

}  // namespace

AssemblyTree pairedTree(const Pattern& pattern, const Options& options, AssemblyTree base, const Partners& partners) {
  const double flops = base.factorFlops;
  const std::vector<int> order = base.order;
  Postponement postponement(std::move(base));
  for (const auto& [weak, partner] : partners.pairs) postponement.join(weak, partner, 2);
  AssemblyTree moved = postponement.tree();
  const double allowed = std::max(tuning::tolerableFlopsRatio * flops, tuning::tolerableFlops * pattern.entries());
  if (moved.factorFlops <= allowed || !leftToChoose(options)) return moved;

  std::vector<std::pair<int, int>> rows;
  for (const auto* list : {&partners.pairs, &partners.served}) {
    for (const auto& [weak, partner] : *list) rows.emplace_back(order[weak], order[partner]);
  }
  AssemblyTree merged = orderMerged(pattern, options, rows);
  return std::move(merged.factorFlops < moved.factorFlops ? merged : moved);
}

}  // namespace Trigon::core
