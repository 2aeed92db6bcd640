#include "iterative/coarse/galerkin.hpp"

#include <limits>

#include "Trigon/core/hermitian_rules.hpp"
#include "gpu/blocks.cuh"
#include "gpu/groups.cuh"
#include "iterative/coarse/tuning.hpp"
#include "runtime/algorithms.hpp"

namespace Trigon::core {
namespace {

/// The rows of A, with the ghosts numbered after the rank's own columns.
template <class T>
struct FineRows {
  SparseRows<T> block, coupling;
  typename Prolongator<T>::View p;

  int logLanes() const { return logLanesFor(static_cast<int>(block.entries / std::max(block.rows, 1)), 12); }

  /// Calls visit(column, address of the value).
  template <class Visit>
  TRIGON_HOST_DEVICE void forEachEntry(int row, const Lanes& lanes, const Visit& visit) const {
    const auto walk = [&](const SparseRows<T>& a, int shift) {
      const std::int64_t end = a.offsets[row + 1];
      for (std::int64_t k = a.offsets[row] + lanes.index; k < end; k += lanes.count)
        visit(a.columns[k] + shift, a.values + k);
    };
    walk(block, 0);
    if (coupling.rows > 0) walk(coupling, block.rows);
  }

  /// Calls found(aggregate) for those in which the row has entries, from its own on.
  template <class Found>
  TRIGON_HOST_DEVICE void forEachTarget(int row, const Lanes& lanes, const Found& found) const {
    constexpr int none = std::numeric_limits<int>::max();
    for (int target = p.aggregateOf[row]; target >= 0 && target != none;) {
      found(target);
      int next = none;
      forEachEntry(row, lanes, [&](int column, const T*) {
        if (p.aggregateOf[column] > target) next = min(next, p.aggregateOf[column]);
      });
      target = lanes.least(next);
    }
  }
};

template <class T>
FineRows<T> fineRows(const PreparedMatrix<T>& matrix, const Ties<T>& ties, const Prolongator<T>& p) {
  return {rowsOf(matrix.pattern(), matrix.values()), ties.coupling(), p.view()};
}

/// The entries of the blocks, in compressed rows.
struct CoarseEntry {
  int block, row, column;  ///< the last two within the block
  int aggregate;           ///< among this rank's

  TRIGON_HOST_DEVICE CoarseEntry(const int* offsets, int aggregates, int vectors, int position)
      : aggregate(rowOf(offsets, aggregates, position / (vectors * vectors))) {
    const int length = (offsets[aggregate + 1] - offsets[aggregate]) * vectors;
    const int within = position - offsets[aggregate] * vectors * vectors;
    block = offsets[aggregate] + within % length / vectors;
    row = within / length;
    column = within % vectors;
  }
};

/// Links take this many columns of P at once.
constexpr int productWidth = 6;

}  // namespace

template <class T>
Galerkin<T>::Galerkin(const PreparedMatrix<T>& matrix, const Ties<T>& ties, const Prolongator<T>& p, int aggregates)
    : matrix_(matrix), ties_(ties), p_(p), executor_(matrix.executor()) {
  findPattern(aggregates);
}

template <class T>
void Galerkin<T>::findPattern(int allAggregates) {
  const FineRows<T> a = fineRows(matrix_, ties_, p_);
  const int rows = a.block.rows;
  Array<int> linksBefore(executor_, rows + std::size_t{1});
  int* before = linksBefore.data();
  forEachGroup(
      executor_, rows + 1, a.logLanes(), TRIGON_LAMBDA(std::int64_t row, Lanes lanes) {
        int count = 0;
        if (row < rows) a.forEachTarget(row, lanes, [&](int) { ++count; });
        if (lanes.index == 0) before[row] = count;
      });
  exclusiveScan(executor_, before, linksBefore.size());
  const int links = linksBefore.read(rows);
  Array<int> linkOwners(executor_, links);
  int* owners = linkOwners.data();
  int* linkRows = linkRows_.reserve(executor_, links);
  int* targets = linkTargets_.reserve(executor_, links);
  forEachGroup(
      executor_, rows, a.logLanes(), TRIGON_LAMBDA(std::int64_t row, Lanes lanes) {
        int link = before[row];
        a.forEachTarget(row, lanes, [&](int target) {
          if (lanes.index != 0) return;
          owners[link] = a.p.aggregateOf[row] - a.p.first;
          linkRows[link] = static_cast<int>(row);
          targets[link++] = target;
        });
      });

  const int aggregates = p_.aggregates();
  const int vectors = a.p.vectors;
  blocks_ = mergePositions(executor_, links, owners, targets, aggregates, allAggregates);
  const std::size_t entries = blocks_.columns.size() * vectors * vectors;
  if (entries > std::numeric_limits<int>::max()) throw OutOfMemory("The coarse matrix has too many entries.");
  const int* offsets = blocks_.offsets.data();
  const int* blockColumns = blocks_.columns.data();
  int* lengths = lengths_.reserve(executor_, p_.columns());
  int* columns = columns_.reserve(executor_, entries);
  forEach(
      executor_, p_.columns(),
      TRIGON_LAMBDA(int row) { lengths[row] = (offsets[row / vectors + 1] - offsets[row / vectors]) * vectors; });
  forEach(
      executor_, static_cast<int>(entries), TRIGON_LAMBDA(int k) {
        const CoarseEntry entry(offsets, aggregates, vectors, k);
        columns[k] = blockColumns[entry.block] * vectors + entry.column;
      });
  products_.reserve(executor_, std::size_t(links) * vectors);
  values_.reserve(executor_, entries);
}

template <class T>
void Galerkin<T>::update() {
  const FineRows<T> a = fineRows(matrix_, ties_, p_);
  const int vectors = a.p.vectors;
  const int* linkRows = linkRows_.data();
  const int* targets = linkTargets_.data();
  T* products = products_.data();
  for (int first = 0; first < vectors; first += productWidth) {
    forEachGroup(
        executor_, linkRows_.size(), a.logLanes(), TRIGON_LAMBDA(std::int64_t link, Lanes lanes) {
          Segment<T, productWidth> sums{};
          const int target = targets[link];
          a.forEachEntry(linkRows[link], lanes, [&](int column, const T* value) {
            if (a.p.aggregateOf[column] != target) return;
#pragma unroll
            for (int k = 0; k < productWidth; ++k) {
              if (first + k < vectors) sums.values[k] += *value * a.p.basisOf(column)[first + k];
            }
          });
#pragma unroll
          for (int k = 0; k < productWidth; ++k) {
            if (first + k >= vectors) break;
            const T sum = lanes.sum(sums.values[k]);
            if (lanes.index == 0) products[link * vectors + first + k] = sum;
          }
        });
  }

  const int aggregates = p_.aggregates();
  const int* offsets = blocks_.offsets.data();
  const int* starts = blocks_.start.data();
  const int* links = blocks_.sources.data();
  T* values = values_.data();
  forEachGroup(
      executor_, values_.size(), vectors > 1 ? 2 : 3, TRIGON_LAMBDA(std::int64_t k, Lanes lanes) {
        const CoarseEntry entry(offsets, aggregates, vectors, static_cast<int>(k));
        // A diagonal block is made exactly Hermitian.
        const bool diagonal = entry.block == offsets[entry.aggregate];
        const bool mirrored = diagonal && entry.row > entry.column;
        const int row = mirrored ? entry.column : entry.row;
        const int column = mirrored ? entry.row : entry.column;
        T sum(0);
        for (int s = starts[entry.block] + lanes.index; s < starts[entry.block + 1]; s += lanes.count)
          sum += conjugate(a.p.basisOf(linkRows[links[s]])[row]) * products[std::int64_t{links[s]} * vectors + column];
        sum = lanes.sum(sum);
        if (diagonal && row == column) {
          // A column of zeros, or a motion of an aggregate that floats by itself, is held.
          const RealOf<T> energy = realPart(sum) - tuning::coarseLowering<T>;
          sum = energy < 2 * tuning::coarseLowering<T> && energy > -asymmetryTolerance<RealOf<T>> ? 1 : energy;
        }
        if (lanes.index == 0) values[k] = mirrored ? conjugate(sum) : sum;
      });
}

template <class T>
std::int64_t Galerkin<T>::bytes() const {
  return static_cast<std::int64_t>(3 * linkRows_.bytes() + 2 * blocks_.columns.bytes() + columns_.bytes() +
                                   products_.bytes() + values_.bytes());
}

#define INSTANTIATE(T) template class Galerkin<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
