#include <algorithm>

#include "direct/pivoting/partners.hpp"
#include "direct/pivoting/tuning.hpp"
#include "runtime/algorithms.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

constexpr int none = -1;
constexpr int strong = -2;
enum Finding { weakRow };

/// Positions in the order, the best first. A row that needs none has `strong` for its first.
struct alignas(16) Candidates {
  static constexpr int most = 4;
  int positions[most];
};

template <class T>
struct FindCandidates {
  const int* offsets;
  const int* columns;
  const int* mirror;
  const int* diagonal;
  const T* values;
  const RealOf<T>* scales[2];
  const int* positionOf;
  Candidates* candidates;
  FirstFault::Reporter report;

  TRIGON_HOST_DEVICE RealOf<T> size(int k, int row, int column) const {
    return magnitude(values[k]) * scales[0][row] * scales[1][column];
  }

  TRIGON_HOST_DEVICE void operator()(int i) const {
    Candidates& own = candidates[positionOf[i]] = {{strong}};
    if (offsets[i + 1] - offsets[i] > tuning::longestPairedRow) return;
    const RealOf<T> pivot = size(diagonal[i], i, i);
    if (pivot > 2 * tuning::weakDiagonal) return;  // the row's length is near one
    RealOf<T> largest = 0;
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) largest = std::max(largest, size(k, i, columns[k]));
    if (pivot >= tuning::weakDiagonal * largest) return;
    report.mark(weakRow);

    // Among entries of like size, the earlier the partner, the less a row has to move.
    constexpr std::int64_t unused = INT64_MAX;
    std::int64_t best[Candidates::most] = {unused, unused, unused, unused};
    for (int k = offsets[i]; k < offsets[i + 1]; ++k) {
      const int j = columns[k];
      const RealOf<T> share = cuda::std::sqrt(size(k, i, j) * size(mirror[k], j, i)) / largest;
      if (j == i || share < tuning::weakDiagonal) continue;
      std::int64_t key = static_cast<std::int64_t>(::fmax(0.0, ::log(double{share}) / ::log(tuning::goodPartner)))
                             << 32 |
                         positionOf[j];
      for (std::int64_t& kept : best) {
        const std::int64_t worse = std::max(kept, key);
        kept = std::min(kept, key);
        key = worse;
      }
    }
    for (int c = 0; c < Candidates::most; ++c) own.positions[c] = best[c] == unused ? none : static_cast<int>(best[c]);
  }
};

Partners chooseGreedily(const std::vector<Candidates>& candidates) {
  Partners result;
  std::vector<bool> taken(candidates.size());
  for (int i = 0; i < static_cast<int>(candidates.size()); ++i) {
    const auto& positions = candidates[i].positions;
    result.lopsided |= positions[0] == none;
    if (positions[0] == strong || taken[i]) continue;
    const int* partner = std::find_if(positions, std::end(positions), [&](int j) { return j != none && !taken[j]; });
    if (partner == std::end(positions)) continue;
    taken[i] = taken[*partner] = true;
    (*partner < i && candidates[*partner].positions[0] == strong ? result.served : result.pairs)
        .emplace_back(i, *partner);
  }
  const auto isStrong = [](const Candidates& some) { return some.positions[0] == strong; };
  result.lopsided |= 2 * std::count_if(candidates.begin(), candidates.end(), isStrong) <
                     static_cast<std::ptrdiff_t>(candidates.size());
  return result;
}

}  // namespace

template <class T>
Partners findPartners(const PreparedMatrix<T>& matrix, const int* order) {
  const Pattern& pattern = matrix.pattern();
  const Executor& executor = matrix.executor();
  Array<int> positionArray(executor, pattern.rows);
  Array<Candidates> candidates(executor, pattern.rows);
  int* positionOf = positionArray.data();
  const bool ordered = order != nullptr;
  forEach(
      executor, pattern.rows,
      TRIGON_LAMBDA(int position) { positionOf[ordered ? order[position] : position] = position; });
  forEach(executor, pattern.rows,
          FindCandidates<T>{pattern.offsets.data(),
                            pattern.columns.data(),
                            pattern.mirror.data(),
                            pattern.diagonal.data(),
                            matrix.values(),
                            {matrix.scales(0), matrix.scales(1)},
                            positionOf,
                            candidates.data(),
                            matrix.fault().reporter()});
  return matrix.fault().take() ? chooseGreedily(candidates.toVector()) : Partners{};
}

Pattern mergeRows(const Pattern& pattern, const std::vector<int>& groupOf, int groups) {
  const Executor& executor = *pattern.executor;
  const int entries = pattern.entries();
  const Array<int> groupArray(executor, groupOf);
  Array<std::uint32_t> rowArray(executor, entries);
  Array<int> columnArray(executor, entries);
  Array<int> offsetArray(executor, groups + std::size_t{1});
  const int* group = groupArray.data();
  const int* from = pattern.columns.data();
  const int* mirror = pattern.mirror.data();
  std::uint32_t* rows = rowArray.data();
  int* columns = columnArray.data();
  int* offsets = offsetArray.data();
  forEach(
      executor, entries, TRIGON_LAMBDA(int k) {
        rows[k] = group[from[mirror[k]]];
        columns[k] = group[from[k]];
      });
  sortByKey(executor, rows, columns, entries, bitsFor(groups));
  forEach(
      executor, groups + 1,
      TRIGON_LAMBDA(int i) { offsets[i] = lowerBound(rows, 0, entries, static_cast<std::uint32_t>(i)); });
  return readPattern(executor, {groups, entries, offsets, columns, executor.memory()}).pattern;
}

#define INSTANTIATE(T) template Partners findPartners(const PreparedMatrix<T>&, const int*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
