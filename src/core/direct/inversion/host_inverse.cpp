#include <algorithm>

#include "direct/host_tasks.hpp"
#include "direct/inversion/tasks.hpp"

namespace Trigon::core {
namespace {

template <class T>
class HostInverseTask {
 public:
  HostInverseTask(const InverseArguments<T>& a, int side, TileTask task)
      : a_(a),
        f_(a.fronts[task.front]),
        front_(f_.front()),
        side_(side),
        row_(task.row),
        column_(task.column),
        rows_(f_.rowsIn(row_)),
        pivots_(front_.pivotsIn(column_)),
        first_(f_.indexOf(f_.firstRow(row_))) {}

  void run() {
    if (column_ >= f_.pivotBlocks()) return gather();
    a_.awaitUpdateColumns(f_, side_, row_);
    sumProducts();
    finish();
    countOne(a_.counters[side_][f_.finishedTile(row_, column_)]);
    if (row_ >= f_.pivotBlocks()) countOne(a_.counters[side_][f_.finishedBelow(column_)]);
    countOne(a_.counters[side_][f_.finished()]);
    for (int row = row_; row_ == column_ && row < front_.blockRows(); ++row) {
      const int* range = a_.entryStart + front_.tileNumber(row, column_);
      std::for_each(a_.entries + range[0], a_.entries + range[1], [&](TileEntry entry) {
        if (entry.source >= 0) a_.deliver(side_, entry, *a_.imageOf(f_, side_, row, column_, entry));
      });
    }
  }

 private:
  /// This task's rows of one column of Z.
  T* z(int column) const { return a_.squares[side_] + f_.square + f_.indexOf(column) * f_.stride() + first_; }
  T* sum(std::ptrdiff_t column) { return sum_.data() + column * tileSize; }

  void gather() const {
    const InverseFront& parent = a_.fronts[std::max(f_.parent, 0)];
    for (int side = 0; f_.parent >= 0 && side < 2; ++side)
      waitFor(a_.counters[side][parent.finished()], parent.products());
    const int* indices = a_.indices + f_.firstUpdateRow - f_.pivots;
    const int rows = std::min(f_.rows() - f_.firstRow(row_), InverseFront::gatheredBlocks * tileSize);
    for (int c = f_.firstRow(column_); c < f_.firstRow(column_) + f_.rowsIn(column_); ++c) {
      for (int r = 0; r < rows; ++r)
        z(c)[r] =
            f_.parent < 0
                ? T(0)
                : a_.squares[side_][parent.square + indices[c] * parent.stride() + indices[f_.firstRow(row_) + r]];
    }
    countOne(a_.counters[side_][f_.gathered()]);
  }

  void sumProducts() {
    std::fill(sum(0), sum(pivots_), T(0));
    for (int block = ceilDiv(f_.rows(), tileSize) - 1; block > column_; --block) {
      if (block < f_.pivotBlocks()) waitFor(a_.counterOf(f_, side_, row_, block), 1);
      const auto subtract = [&](int begin, int end) {
        multiplyBlocks<T>(rows_, pivots_, end - begin, T(-1),
                          {z(block * tileSize + begin), static_cast<BlasInt>(f_.stride())}, 'N',
                          {a_.factors[side_] + front_.tileOffset(block, column_) + begin, front_.stride(block)}, T(1),
                          {sum(0), tileSize});
      };
      subtract(front_.pivotsIn(block), clampToTile(f_.rows() - block * tileSize));
      subtract(0, front_.pivotsIn(block));
    }
  }

  void finish() {
    const int corner = column_ * tileSize;
    const int columns = clampToTile(f_.rows() - corner);
    for (int c = 0; c < columns; ++c) {
      if (c >= pivots_) std::copy_n(z(corner + c), rows_, sum(c));
      for (int r = 0; row_ == column_ && c < pivots_ && r < rows_; ++r)
        sum(c)[r] += a_.startOfDiagonal(front_, side_, column_, r, c);
    }
    T* result = result_.data();
    std::fill_n(result, tileSize * pivots_, T(0));
    multiplyBlocks<T>(rows_, pivots_, columns, T(1), {sum(0), tileSize}, 'N',
                      {a_.factors[side_] + front_.tileOffset(column_, column_), front_.stride(column_)}, T(1),
                      {result, tileSize});
    for (int c = 0; c < pivots_; ++c) std::copy_n(result + c * tileSize, rows_, z(corner + c));
    for (int r = 0; row_ != column_ && r < rows_; ++r) {
      T* image = a_.squares[1 - side_] + f_.square + (first_ + r) * f_.stride() + corner;
      for (int c = 0; c < pivots_; ++c) image[c] = a_.mirrored(result[c * tileSize + r]);
    }
  }

  const InverseArguments<T>& a_;
  const InverseFront& f_;
  const Front front_;
  const int side_, row_, column_, rows_, pivots_, first_;
  RawArray<T, tileArea> sum_, result_;
};

}  // namespace

template <class T>
void invertOnHost(const InverseArguments<T>& arguments, Launch launch, std::int64_t factorSize) {
  runOnHostThreads(launch, factorSize, [&](int task) {
    for (int side = 0; side < sidesOf(arguments.form); ++side)
      HostInverseTask<T>(arguments, side, arguments.tasks[task]).run();
  });
}

#define INSTANTIATE(T) template void invertOnHost(const InverseArguments<T>&, Launch, std::int64_t);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
