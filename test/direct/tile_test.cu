// Each of the GPU's tile routines by itself, against plain loops.
#include <optional>

#include "../core/support.hpp"
#include "direct/factor/tile_assembly.cuh"
#include "direct/factor/tile_elimination.cuh"
#include "direct/factor/tile_product.cuh"
#include "direct/solve/block_product.cuh"
#include "direct/solve/slice.cuh"

namespace Trigon::test {

template <class C>
class Tiles : public OnDevice<C> {};
TYPED_TEST_SUITE(Tiles, GpuCases, CaseNames);

namespace {

/// An array on the host and on the GPU. Tiles are column-major.
template <class Scalar>
struct Both {
  using T = KernelOf<Scalar>;

  Both(const Executor& executor, std::vector<Scalar> values) : host(std::move(values)), device(executor, host) {}

  T* data() { return reinterpret_cast<T*>(device.data()); }
  Exact operator[](std::int64_t k) const { return host[k]; }
  void fetch() { host = device.toVector(); }

  std::vector<Scalar> host;
  Array<Scalar> device;
};

/// Compares where expected(row, column) gives a value.
template <class Scalar, class Expected>
void expectTile(Both<Scalar>& tile, int rows, int columns, const Expected& expected) {
  tile.fetch();
  for (int k = 0; k < rows * columns; ++k) {
    const std::optional<Exact> value = expected(k % rows, k / rows);
    if (!value) continue;
    ASSERT_LE(std::abs(tile[k % rows + k / rows * tileSize] - *value), 10 * errorBound<Scalar>)
        << k % rows << ", " << k / rows;
  }
}

/// Calls visit(entry, its place in a tile) for a thread's entries of one panel.
template <class T, class Visit>
__device__ void forEachEntry(Fragment<T>& values, int panel, const Visit& visit) {
  const StripOrigin origin;
  const int at = origin.row + (panel * panelWidth + origin.column) * tileSize;
  visit(values.upper.first, at);
  visit(values.upper.second, at + tileSize);
  visit(values.lower.first, at + 8);
  visit(values.lower.second, at + 8 + tileSize);
}

template <class T>
struct StoreNegated {
  T* tile;
  __device__ void operator()(int panel, Fragment<T> values) const {
    forEachEntry(values, panel, [&](T value, int at) { tile[at] = -value; });
  }
};

template <class T>
__device__ Strip<T> loadNegated(const T* tile) {
  Strip<T> strip;
  for (int p = 0; p < tilePanels; ++p) forEachEntry(strip.panel[p], p, [&](T& value, int at) { value = -tile[at]; });
  return strip;
}

template <class T>
__global__ void productKernel(FactorArguments<T> a, Front front, TileTask task, T* tile) {
  extern __shared__ int4 shared[];
  Strip<T> strip = loadNegated(tile);
  TileProduct<T>(a, front, task, shared).subtractFrom(strip, 0, front.pivotsBefore(task.column));
  for (int p = 0; p < tilePanels; ++p) StoreNegated<T>{tile}(p, strip.panel[p]);
}

template <class T>
__global__ void assemblyKernel(FactorArguments<T> a, int entries, ChildSegment rows, ChildSegment columns, T* tile) {
  __shared__ int4 shared[tileArea / 4];
  Strip<T> strip{};
  addEntries(strip, a, 0, entries, tileSize, shared);
  addChild(strip, a, rows, columns);
  for (int p = 0; p < tilePanels; ++p) StoreNegated<T>{tile}(p, strip.panel[p]);
}

template <class T>
__global__ void eliminationKernel(T* diagonal, T* below, int pivots, RealOf<T>* pivotValues) {
  extern __shared__ int4 shared[];
  const FactoredTile<T> factored{reinterpret_cast<Pair<T>*>(shared)};
  Strip<T> strip = loadNegated(diagonal);
  eliminate<true>(strip, factored, pivots, tileSize, StoreNegated<T>{diagonal}, pivotValues);
  __syncthreads();
  strip = loadNegated(below);
  eliminate<false>(strip, factored, pivots, tileSize, StoreNegated<T>{below});
}

/// Column 0 of `results` gets tile x, and column 1 its adjoint times x. The tile is lower triangular.
template <class T, int Warps>
__global__ void sliceKernel(const T* tile, int pivots, const T* x, T* results) {
  __shared__ typename InverseSlices<T, Warps>::Storage storage;
  const InverseSlices<T, Warps> inverse(tile, tileSize, pivots, storage);
  inverse.fetch();
  TileSlice<T> slice = inverse.first();
  Pair<T> sum{};
  inverse.forEach(slice, [&](int k) {
    sum += slice.times(x[k + ownLane() % sliceWidth]);
    AdjointSums<T> sums;
    sums.add(slice, pairOrZero(x + 2 * ownLane(), true));
    const T total = sums.total();
    if (ownLane() % 4 == 0) results[tileSize + k + ownLane() / 4] = total;
  });
  for (int warp = 0; warp < Warps; ++warp) {
    if (warp == SliceTeam<Warps>::warp()) pairAt(results + 2 * ownLane()) += sum;
    __syncthreads();
  }
}

template <class T, bool transposed>
__global__ void blockKernel(const T* tile, int pivots, bool staged, const T* x, T* results) {
  constexpr int width = solveWidth<T>;
  extern __shared__ int4 shared[];
  auto& storage = *reinterpret_cast<InverseStorage<T>*>(shared);
  auto& operands = *reinterpret_cast<BlockOperands<T, width>*>(&storage + 1);
  for (int k = threadIdx.x; k < tileSize * width; k += blockDim.x)
    operands[k % tileSize][k / tileSize] = conjugate(x[k]);
  __syncthreads();
  const int count = transposed ? pivots : tileSize;
  const int depth = transposed ? tileSize : pivots;
  BlockSums<T, width> sums;
  if (staged) {
    const StagedInverse<T, transposed> inverse{storage, tileSize, pivots};
    inverse.fetch(tile, tileSize);
    waitForCopies<0>();
    inverse.addProductTo(sums, operands);
  } else {
    sums.addProduct(TileShare<T, transposed>::load(tile, tileSize, count, depth), count, depth, operands);
  }
  sums.forEach([&](int row, int c, Pair<T>& sum) {
    results[row + c * tileSize] = sum.first;
    results[row + (c + 1) * tileSize] = sum.second;
  });
}

constexpr int sharedBytes = 60 << 10;

template <class Kernel>
Kernel withRoom(Kernel kernel) {
  EXPECT_EQ(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes), cudaSuccess);
  return kernel;
}

template <class Scalar>
std::vector<Scalar> lowerTriangle() {
  auto values = randomVector<Scalar>(tileArea);
  for (int k = 0; k < tileArea; ++k) values[k] *= k % tileSize >= k / tileSize ? 1 : 0;
  return values;
}

}  // namespace

TYPED_TEST(Tiles, ProductSubtractsTheBlockRowsToTheLeft) {
  using Scalar = typename TypeParam::Scalar;
  using T = KernelOf<Scalar>;
  const Executor gpu("cuda");
  for (const int pivots : {3, 64, 101}) {
    const Front front{0, 0, 0, 0, pivots, 3 * tileSize + 20};
    Both<Scalar> factor(gpu, randomVector<Scalar>(front.factorSize()));
    Both<Scalar> tile(gpu, randomVector<Scalar>(tileArea, 3));
    const auto before = tile.host;
    Array<int> progress(gpu, std::vector<int>(4, 2));
    FactorArguments<T> a{};
    a.arena = factor.data();
    a.progress = progress.data();
    withRoom(productKernel<T>)<<<1, tileThreads, sharedBytes>>>(a, front, TileTask{0, 3, 2}, tile.data());
    expectTile(tile, 20, tileSize, [&](int i, int j) {
      Exact sum = before[i + j * tileSize];
      for (int k = 0; k < pivots; ++k)
        sum -= factor[front.blockRowOffset(3) + i + k * 20] *
               std::conj(factor[front.blockRowOffset(2) + j + k * tileSize]);
      return sum;
    });
  }
}

TYPED_TEST(Tiles, AssemblyGathersEntriesTheBorderAndAChild) {
  using Scalar = typename TypeParam::Scalar;
  using T = KernelOf<Scalar>;
  const Executor gpu("cuda");
  const Front child{0, 0, 0, 0, 1, 101};
  const ChildSegment rows{0xf00f0a0a00ff1235, 20, 0};
  const ChildSegment columns{0x80ff00f0333300c1, 5, 0};
  constexpr int borderEnd = 50;
  Both<Scalar> update(gpu, randomVector<Scalar>(5050));
  Both<Scalar> values(gpu, randomVector<Scalar>(400, 3));
  std::vector<TileEntry> entries;
  std::vector<Exact> expected(tileArea);
  for (int k = 0; k < 300; ++k) {
    entries.push_back({k < 40 ? -2 - k : k, k * 13});
    expected[k * 13] = values[k < 40 ? borderEnd - 2 - k : k];
  }
  const Array<TileEntry> deviceEntries(gpu, entries);
  const Array<Front> fronts(gpu, std::vector<Front>{child});
  Array<int> updated(gpu, std::vector<int>{child.updateTiles()});
  FactorArguments<T> a{
      fronts.data(), nullptr, nullptr, nullptr, deviceEntries.data(), values.data(), values.data() + borderEnd,
      update.data()};
  a.updatedTiles = updated.data();
  Both<Scalar> tile(gpu, std::vector<Scalar>(tileArea));
  assemblyKernel<T><<<1, tileThreads>>>(a, 300, rows, columns, tile.data());
  expectTile(tile, tileSize, tileSize, [&](int i, int j) {
    const bool inChild = rows.has(i) && columns.has(j) && rows.source(i) >= columns.source(j);
    return expected[i + j * tileSize] +
           (inChild ? update[child.updateColumn(columns.source(j)) + rows.source(i)] : 0.0);
  });
}

TYPED_TEST(Tiles, EliminationFactorsADiagonalTileAndDividesAnother) {
  using Scalar = typename TypeParam::Scalar;
  using T = KernelOf<Scalar>;
  const Executor gpu("cuda");
  for (const int pivots : {1, 8, 37, 64}) {
    auto values = randomVector<Scalar>(tileArea);
    for (int k = 0; k < tileArea; ++k) {
      const int i = k % tileSize;
      const int j = k / tileSize;
      if (i <= j) values[k] = i == j ? Scalar(20) : rounded<Scalar>(std::conj(Exact(values[j + i * tileSize])));
    }
    Both<Scalar> diagonal(gpu, values);
    Both<Scalar> below(gpu, randomVector<Scalar>(tileArea, 3));
    std::vector<std::vector<Exact>> columns(tileSize, std::vector<Exact>(2 * tileSize));
    for (int k = 0; k < tileArea; ++k) {
      columns[k / tileSize][k % tileSize] = diagonal[k];
      columns[k / tileSize][tileSize + k % tileSize] = below[k];
    }
    Array<RealOf<T>> found(gpu, pivots);
    withRoom(eliminationKernel<T>)<<<1, tileThreads, sharedBytes>>>(diagonal.data(), below.data(), pivots,
                                                                    found.data());
    const auto pivotValues = found.toVector();
    for (int j = 0; j < pivots; ++j) {
      const double pivot = columns[j][j].real();
      EXPECT_NEAR(pivotValues[j], pivot, 10 * errorBound<Scalar>);
      for (Exact& value : columns[j]) value /= std::sqrt(pivot);
      for (int later = j + 1; later < tileSize; ++later) {
        for (int i = later; i < 2 * tileSize; ++i) columns[later][i] -= columns[j][i] * std::conj(columns[j][later]);
      }
    }
    expectTile(below, tileSize, tileSize, [&](int i, int j) { return columns[j][tileSize + i]; });
    expectTile(diagonal, tileSize, tileSize,
               [&](int i, int j) { return i >= j ? std::optional(columns[j][i]) : std::nullopt; });
  }
}

TYPED_TEST(Tiles, SlicesMultiplyInBothDirections) {
  using Scalar = typename TypeParam::Scalar;
  using T = KernelOf<Scalar>;
  const Executor gpu("cuda");
  Both<Scalar> tile(gpu, lowerTriangle<Scalar>());
  Both<Scalar> x(gpu, randomVector<Scalar>(tileSize, 3));
  for (const int pivots : {5, 37, 64}) {
    for (const int warps : {1, 8}) {
      Both<Scalar> results(gpu, std::vector<Scalar>(2 * tileSize));
      (warps == 1 ? sliceKernel<T, 1> : sliceKernel<T, 8>)<<<1, warps * warpLanes>>>(tile.data(), pivots, x.data(),
                                                                                     results.data());
      expectTile(results, tileSize, 2, [&](int i, int adjoint) {
        Exact sum = 0;
        for (int k = 0; k < tileSize; ++k) {
          if ((adjoint ? i : k) < pivots)
            sum += (adjoint ? std::conj(tile[k + i * tileSize]) : tile[i + k * tileSize]) * x[k];
        }
        return sum;
      });
    }
  }
}

TYPED_TEST(Tiles, BlocksMultiplyInBothDirections) {
  using Scalar = typename TypeParam::Scalar;
  using T = KernelOf<Scalar>;
  const Executor gpu("cuda");
  Both<Scalar> tile(gpu, lowerTriangle<Scalar>());
  Both<Scalar> x(gpu, randomVector<Scalar>(tileSize * solveWidth<T>, 3));
  for (const int pivots : {5, 37, 64}) {
    for (const int variant : {0, 1, 2, 3}) {
      const bool transposed = variant >= 2;
      Both<Scalar> results(gpu, std::vector<Scalar>(x.host.size()));
      withRoom(transposed ? blockKernel<T, true> : blockKernel<T, false>)<<<1, productWarps * warpLanes, sharedBytes>>>(
          tile.data(), pivots, variant % 2 == 1, x.data(), results.data());
      expectTile(results, transposed ? pivots : tileSize, solveWidth<T>, [&](int i, int c) {
        Exact sum = 0;
        for (int k = 0; k < (transposed ? tileSize : pivots); ++k)
          sum += tile[transposed ? k + i * tileSize : i + k * tileSize] * x[k + c * tileSize];
        return sum;
      });
    }
  }
}

}  // namespace Trigon::test
