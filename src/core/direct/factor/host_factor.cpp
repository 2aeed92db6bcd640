#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "direct/factor/host_sweep.hpp"
#include "direct/host_tasks.hpp"
#include "direct/numeric.hpp"
#include "gpu/waiting.cuh"

namespace Trigon::core {
namespace {

// Products are taken in pieces of a fixed length, so that the bits do not depend on what was ready when.
constexpr int productLength = 4 * tileSize;

template <class T>
class HostTile {
 public:
  HostTile(const FactorArguments<T>& arguments, TileTask task)
      : a_(arguments),
        task_(task),
        front_(a_.fronts[task.front]),
        rows_(front_.rowsIn(task.row)),
        columns_(front_.rowsIn(task.column)),
        pivots_(front_.pivotsIn(task.column)) {}

  void run() {
    std::fill_n(column(0), tileSize * columns_, T(0));
    if (pivots_ > 0) addEntries();
    addChildren();
    subtractProducts();
    if (pivots_ > 0 && a_.form != Form::definite && task_.row == task_.column) return a_.side == 1 ? park() : sweep();
    if (pivots_ > 0) {
      a_.form != Form::definite ? multiplyByInverse() : task_.row == task_.column ? factorDiagonal() : eliminate();
      countOne(progress(task_.row));
    }
    if (pivots_ == tileSize) return;
    storeUpdate();
    countOne(a_.updatedTiles[task_.front]);
  }

 private:
  T* column(int c) { return storage_.data() + c * std::ptrdiff_t{tileSize}; }
  int& progress(int block) const { return a_.progress[front_.firstBlockRow + block]; }
  int& otherProgress(int block) const { return a_.otherProgress[front_.firstBlockRow + block]; }
  char mirrorOp() const { return a_.form == Form::symmetric ? 'T' : 'C'; }
  T* diagonal() const { return a_.arena + front_.diagonals + std::int64_t{task_.column} * tileArea; }
  Submatrix<T> stored() const {
    return {a_.arena + front_.tileOffset(task_.row, task_.column), front_.stride(task_.row)};
  }

  void addEntries() {
    const int* range = a_.entryStart + front_.tileNumber(task_.row, task_.column);
    for (int k = range[0]; k < range[1]; ++k) column(0)[a_.entries[k].position] = a_.valueOf(a_.entries[k].source);
  }

  void addChildren() {
    const int* i = a_.segmentStart + front_.firstBlockRow + task_.row;
    const int* j = a_.segmentStart + front_.firstBlockRow + task_.column;
    forEachSharedChild(a_.segments, i[0], i[1], j[0], j[1], [&](ChildSegment rows, ChildSegment columns) {
      const Front& child = a_.fronts[rows.child];
      waitFor(a_.updatedTiles[rows.child], child.updateTiles());
      std::array<int, tileSize> targets;
      int count = 0;
      for (auto bits = rows.mask; bits != 0; bits &= bits - 1) targets[count++] = __builtin_ctzll(bits);
      const int firstRow = rows.first - child.firstUpdateRow;
      int source = columns.first - child.firstUpdateRow;
      for (auto bits = columns.mask; bits != 0; bits &= bits - 1, ++source) {
        const T* from = a_.arena + child.updateColumn(source) + firstRow;
        T* to = column(__builtin_ctzll(bits));
        for (int r = std::max(0, source - firstRow); r < count; ++r) to[targets[r]] += from[r];
      }
    });
  }

  void subtractProducts() {
    const int length = front_.pivotsBefore(task_.column);
    for (int begin = 0; begin < length; begin += productLength) {
      const int end = std::min(length, begin + productLength);
      waitFor(progress(task_.row), ceilDiv(end, tileSize));
      waitFor(otherProgress(task_.column), ceilDiv(end, tileSize));
      const Submatrix<const T> left{a_.arena + front_.tileOffset(task_.row, begin / tileSize),
                                    front_.stride(task_.row)};
      multiplyBlocks(rows_, columns_, end - begin, T(-1), left, mirrorOp(), signedColumns(begin, end), T(1),
                     {column(0), tileSize});
    }
  }

  /// Columns of the other side's block row that goes with this tile's column, times their signs.
  Submatrix<const T> signedColumns(int begin, int end) {
    const int stride = front_.stride(task_.column);
    const T* from = a_.otherArena + front_.tileOffset(task_.column, begin / tileSize);
    if (a_.form != Form::hermitian) return {from, stride};
    const PivotMasks* masks = a_.masks + front_.firstColumn;
    const auto positive = [](const PivotMasks& some) { return some.negative == 0; };
    if (std::all_of(masks + begin / tileSize, masks + ceilDiv(end, tileSize), positive)) return {from, stride};
    T* to = scratch_.data();
    for (int c = begin; c < end; ++c) {
      const RealOf<T> sign = hasBit(masks[c / tileSize].negative, c % tileSize) ? -1 : 1;
      for (int r = 0; r < stride; ++r) *to++ = *from++ * sign;
    }
    return {scratch_.data(), stride};
  }

  /// Updates the columns from `end` on with the finished columns [begin, end) of this tile and of the diagonal tile.
  void updateRest(int firstRow, int begin, int end, const T* lower) {
    multiplyBlocks(rows_ - firstRow, columns_ - end, end - begin, T(-1), {column(begin) + firstRow, tileSize}, 'C',
                   {lower + begin * std::ptrdiff_t{tileSize} + end, tileSize}, T(1),
                   {column(end) + firstRow, tileSize});
  }

  /// Not LAPACK's potrf, which keeps no record of a pivot that is NaN or too small.
  void factorDiagonal() {
    for (int begin = 0; begin < pivots_; begin += panelWidth) {
      const int end = std::min(pivots_, begin + panelWidth);
      for (int c = begin; c < end; ++c) {
        T* current = column(c);
        const RealOf<T> pivot = realPart(current[c]);
        a_.pivots[front_.firstColumn + task_.column * tileSize + c] = pivot;
        const RealOf<T> scale = 1 / std::sqrt(pivot);
        current[c] = pivot;
        for (int r = c; r < rows_; ++r) current[r] *= scale;
        for (int other = c + 1; other < end; ++other) {
          const T multiplier = conjugate(current[other]);
          T* target = column(other);
          for (int r = other; r < rows_; ++r) target[r] -= current[r] * multiplier;
        }
      }
      updateRest(end, begin, end, column(0));
    }
    if (task_.row + 1 < front_.blockRows()) std::copy_n(column(0), tileSize * pivots_, diagonal());

    // The first columns of M^-1 are [I; -L21] L11^-1.
    const Submatrix<T> inverse = stored();
    for (int c = 0; c < pivots_; ++c) {
      T* target = inverse.data + c * inverse.stride;
      for (int r = 0; r < inverse.stride; ++r) target[r] = r < pivots_ ? T(r == c ? 1 : 0) : -column(c)[r];
    }
    divideByLower(rows_, pivots_, 'N', {column(0), tileSize}, inverse);
    for (int c = 0; c < pivots_; ++c) {
      RealOf<T> largest = 0;
      for (int r = c; r < pivots_; ++r) largest = std::max(largest, magnitude(inverse.data[c * inverse.stride + r]));
      a_.inverseSizes[front_.firstColumn + task_.column * tileSize + c] = largest;
    }
  }

  void eliminate() {
    waitFor(progress(task_.column), task_.column + 1);
    divideByLower<T>(rows_, pivots_, 'C', {diagonal(), tileSize}, {column(0), tileSize});
    updateRest(0, 0, pivots_, diagonal());
    storePivotColumns();
  }

  void park() {
    storePivotColumns();
    storeUpdate();
    countOne(a_.parked[front_.firstBlockRow + task_.row]);
  }

  void sweep() {
    const int corner = task_.row * tileSize;
    const bool general = a_.form == Form::general;
    if (general) waitFor(a_.parked[front_.firstBlockRow + task_.row], 1);
    for (int c = 0; c < columns_; ++c) {
      const T* lower = general ? a_.otherArena + front_.entryOffset(corner + c, corner + c) - c : column(c);
      for (int r = c + 1; r < rows_; ++r) column(r)[c] = a_.mirrored(lower[r]);
    }
    general ? sweepLu(a_, front_, task_.row, column(0), scratch_.data()) : sweepLdl(a_, front_, task_.row, column(0));
    countOne(progress(task_.row));
    if (general) countOne(otherProgress(task_.row));
    if (pivots_ == tileSize) return;
    countOne(a_.updatedTiles[task_.front]);
    if (general) countOne(a_.otherUpdatedTiles[task_.front]);
  }

  void multiplyByInverse() {
    waitFor(otherProgress(task_.column), task_.column + 1);
    std::copy_n(column(0), tileSize * pivots_, scratch_.data());
    std::fill_n(column(0), tileSize * pivots_, T(0));
    multiplyBlocks<T>(rows_, columns_, pivots_, T(1), {scratch_.data(), tileSize}, mirrorOp(),
                      {a_.otherArena + front_.tileOffset(task_.column, task_.column), front_.stride(task_.column)},
                      T(1), {column(0), tileSize});
    const PivotMasks masks = a_.masks[front_.firstColumn + task_.column];
    const int firstRow = task_.row * tileSize;
    const int rows = std::min(rows_, front_.size - 1 - firstRow);  // without the border
    for (int c = 0; c < pivots_; ++c) {
      T* values = column(c);
      if (hasBit(masks.negative, c)) std::transform(values, values + rows_, values, std::negate<T>());
      PivotRecord& record = a_.records[front_.firstColumn + task_.column * tileSize + c];
      const bool replaced = hasBit(masks.replaced, c);
      for (int r = 0; r < rows; ++r) {
        if (isLarge<T>(magnitude(values[r]), replaced)) record.note(a_.side, magnitude(values[r]), firstRow + r);
      }
    }
    storePivotColumns();
  }

  void storePivotColumns() {
    const Submatrix<T> target = stored();
    for (int c = 0; c < pivots_; ++c) std::copy_n(column(c), target.stride, target.data + c * target.stride);
  }

  void storeUpdate() {
    const int firstRow = task_.row * tileSize - front_.pivots;
    for (int c = pivots_; c < columns_; ++c) {
      const int target = task_.column * tileSize + c - front_.pivots;
      const int begin = std::max(0, target - firstRow);
      std::copy(column(c) + begin, column(c) + rows_, a_.arena + (front_.updateColumn(target) + firstRow + begin));
    }
  }

  const FactorArguments<T>& a_;
  const TileTask task_;
  const Front& front_;
  const int rows_, columns_, pivots_;
  RawArray<T, tileArea> storage_;
  RawArray<T, tileSize * productLength> scratch_;
};

}  // namespace

template <class T>
void HostTasks<T>::factor(const FactorPlan& plan, const BothSides<T>& arguments, Launch launch,
                          const std::function<void()>& meanwhile) {
  runOnHostThreads(launch, plan.factorSize, [&](int task) {
    for (int side = arguments.count() - 1; side >= 0; --side)
      HostTile<T>(arguments.side[side], plan.factorTasks.data()[task]).run();
    if (meanwhile && omp_get_thread_num() == 0) meanwhile();
  });
}

#define INSTANTIATE(T) \
  template void HostTasks<T>::factor(const FactorPlan&, const BothSides<T>&, Launch, const std::function<void()>&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
