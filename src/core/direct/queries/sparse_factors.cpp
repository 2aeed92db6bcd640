#include "direct/queries/sparse_factors.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/buffer.hpp"
#include "runtime/memory.hpp"
#include "runtime/tasks.hpp"

namespace Trigon::core {
namespace {

template <class Value>
Buffer<Value> download(const Executor& executor, const Value* data, std::size_t size) {
  Buffer<Value> result(data != nullptr ? size : 0);
  executor.copy(result.data(), Memory::host, data, executor.memory(), result.size() * sizeof(Value));
  return result;
}

template <class Value>
void resizeLarge(std::vector<Value>& values, std::size_t size) {
  values.reserve(size);
  adviseHugePages(values.data(), size * sizeof(Value));
  values.resize(size);
}

/// A stored diagonal tile is [X; -L21 X] for the inverse X of L11. Column operations that turn X into the identity
/// multiply by L11: they leave -L21 below it, and make L11 of an identity that is carried along.
template <class Scalar>
void restoreTile(Scalar* tile, int stride, int pivots) {
  const int height = pivots + stride;
  std::vector<Scalar> work(std::size_t{1} * height * pivots);
  const auto column = [&](std::ptrdiff_t c) { return work.data() + c * height; };
  for (int c = 0; c < pivots; ++c) {
    std::copy_n(tile + c * stride, stride, column(c));
    column(c)[stride + c] = 1;
  }
  for (int r = 0; r < pivots; ++r) {
    int best = r;
    for (int c = r; c < pivots; ++c) best = std::abs(column(c)[r]) > std::abs(column(best)[r]) ? c : best;
    std::swap_ranges(column(r), column(r + 1), column(best));
    std::transform(column(r), column(r + 1), column(r), [pivot = column(r)[r]](Scalar value) { return value / pivot; });
    for (int c = 0; c < pivots; ++c) {
      const Scalar factor = c == r ? Scalar(0) : column(c)[r];
      for (int i = 0; factor != Scalar(0) && i < height; ++i) column(c)[i] -= factor * column(r)[i];
    }
  }
  for (int c = 0; c < pivots; ++c) {
    for (int r = 0; r < stride; ++r) tile[c * stride + r] = r < pivots ? column(c)[stride + r] : -column(c)[r];
  }
}

template <class Scalar>
class Exporter {
  using T = KernelOf<Scalar>;

 public:
  Exporter(FactorArrays<T>& factor, const PreparedMatrix<T>& matrix)
      : factor_(factor),
        matrix_(matrix),
        executor_(factor.executor()),
        n_(factor.plan().rows),
        fronts_(factor.plan().fronts.lendTo(executor_).toVector()),
        updateRows_(factor.plan().updateRows.lendTo(executor_).toVector()),
        records_(factor.records().toVector()) {}

  /// `lines` becomes the given matrix's row, or on side 1 its column, of each step.
  typename SparseFactors<Scalar>::Triangle run(int side, std::vector<int>& lines) const {
    const bool general = factor_.form() == Form::general;
    const std::vector<int> order = factor_.plan().order.lendTo(executor_).toVector();
    const std::vector<int> moved =
        side == 0 && matrix_.permutation() != nullptr ? matrix_.permutation()->rows().toVector() : std::vector<int>();
    std::vector<int> stepOf(n_);
    lines.resize(n_);
    for (int k = 0; k < n_; ++k) {
      const int position =
          records_.empty() ? k : k - records_[k].step + (general && side == 0 ? records_[k].row : records_[k].column);
      stepOf[position] = k;
      lines[k] = moved.empty() ? order[position] : moved[order[position]];
    }
    const auto powers = download(executor_, matrix_.powers(side), n_);

    auto values = download(executor_, reinterpret_cast<const Scalar*>(factor_.arena(side)), factor_.plan().factorSize);

    const auto forEachEntry = [&](const Front& front, int c, const auto& visit) {
      const int step = front.firstColumn + c;
      const bool endsPair = !general && step > 0 && !records_.empty() && records_[step].step > 0 &&
                            records_[step].row == records_[step - 1].column;
      for (int r = c / tileSize * tileSize; r < front.size - 1; ++r) {
        const int position =
            r < front.pivots ? front.firstColumn + r : updateRows_[front.firstUpdateRow + r - front.pivots];
        const Scalar value = values[front.entryOffset(r, c)];
        if (position < n_ && value != Scalar(0) && stepOf[position] >= step - (endsPair ? 1 : 0))
          visit(stepOf[position], value);
      }
    };
    typename SparseFactors<Scalar>::Triangle triangle;
    triangle.offsets.resize(n_ + 1);
    forEachTileColumn([&](const Front& front, int block) {
      restoreTile(values.data() + front.tileOffset(block, block), front.stride(block), front.pivotsIn(block));
      for (int c = block * tileSize; c < block * tileSize + front.pivotsIn(block); ++c)
        forEachEntry(front, c, [&](int, Scalar) { ++triangle.offsets[front.firstColumn + c + 1]; });
    });
    std::partial_sum(triangle.offsets.begin(), triangle.offsets.end(), triangle.offsets.begin());
    resizeLarge(triangle.indices, triangle.offsets.back());
    resizeLarge(triangle.values, triangle.offsets.back());
    forEachTileColumn([&](const Front& front, int block) {
      std::vector<std::pair<int, Scalar>> entries;
      for (int c = block * tileSize; c < block * tileSize + front.pivotsIn(block); ++c) {
        entries.clear();
        forEachEntry(front, c, [&](int index, Scalar value) {
          entries.emplace_back(index, powers.empty() ? value : value / powers[lines[index]]);
        });
        if (!records_.empty())
          std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
        std::int64_t k = triangle.offsets[front.firstColumn + c];
        for (const auto& entry : entries) {
          triangle.indices[k] = entry.first;
          triangle.values[k++] = entry.second;
        }
      }
    });
    return triangle;
  }

 private:
  /// Calls body(front, block) for the tile columns that have pivots, side by side.
  template <class Body>
  void forEachTileColumn(const Body& body) const {
    Team().run(factor_.plan().factorSize >= tuning::smallestSharedFactor, [&] {
      forEachPiece(static_cast<int>(fronts_.size()), tuning::frontsPerPiece, [&](int begin, int end) {
        for (int f = begin; f < end; ++f)
          forEachTask(true, fronts_[f].pivotBlocks(), [&](int block) { body(fronts_[f], block); });
      });
    });
  }

  FactorArrays<T>& factor_;
  const PreparedMatrix<T>& matrix_;
  const Executor& executor_;
  const int n_;
  const std::vector<Front> fronts_;
  const std::vector<int> updateRows_;
  const std::vector<PivotRecord> records_;
};

}  // namespace

template <class Scalar>
SparseFactors<Scalar> exportFactors(FactorArrays<KernelOf<Scalar>>& factor,
                                    const PreparedMatrix<KernelOf<Scalar>>& matrix) {
  const FactorPlan& plan = factor.plan();
  requireFreeMemory(
      Executor::host(),
      plan.factorSize * static_cast<std::int64_t>(sizeof(Scalar) + factor.sides() * (sizeof(Scalar) + sizeof(int))),
      "A copy of the factor");
  const Exporter<Scalar> exporter(factor, matrix);
  SparseFactors<Scalar> result;
  result.lower = exporter.run(0, result.rows);
  result.columns = result.rows;
  if (factor.sides() == 2) result.adjointUpper = exporter.run(1, result.columns);
  if (factor.form() == Form::hermitian) {
    for (const auto pivot : download(factor.executor(), factor.pivots(), plan.rows))
      result.signs.push_back(pivot < 0 ? -1 : 1);
  }
  return result;
}

#define INSTANTIATE(Scalar)                                                     \
  template SparseFactors<Scalar> exportFactors(FactorArrays<KernelOf<Scalar>>&, \
                                               const PreparedMatrix<KernelOf<Scalar>>&);
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
