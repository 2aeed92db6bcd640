// The GPU's sweep of a diagonal tile, with its block steps, and the host's, against the matrix and each other.
#include "../core/support.hpp"
#include "direct/factor/host_sweep.hpp"
#include "direct/factor/tile_sweep.cuh"

namespace Trigon::test {

template <class C>
class Sweep : public OnDevice<C> {};
TYPED_TEST_SUITE(Sweep, GpuCases, CaseNames);

namespace {

template <class T, bool general>
__global__ void sweepKernel(FactorArguments<T> a, Front front, const T* tile) {
  extern __shared__ int4 shared[];
  Strip<T> strip;
  forEachEntry(strip, [&](T& entry, int r, int c) { entry = -tile[r + c * tileSize]; });
  TileSweep<T, general>(a, front, 0, shared).run(strip);
}

/// Both sides' arenas and the pivots, after sweeping a front of one tile.
template <class Scalar>
std::pair<std::vector<Scalar>, std::vector<RealOf<Scalar>>> swept(const Executor& executor, Form form,
                                                                  const Front& front, std::vector<Scalar> tile) {
  using T = KernelOf<Scalar>;
  const bool general = form == Form::general;
  std::vector<Scalar> parked(4 * tileArea);
  for (int c = 0; general && c < front.size; ++c) {
    for (int r = c; r < front.size; ++r)
      parked[2 * tileArea + front.entryOffset(r, c)] = rounded<Scalar>(std::conj(Exact(tile[c + r * tileSize])));
  }
  Array<Scalar> arenas(executor, parked);
  Array<Scalar> values(executor, tile);
  Array<RealOf<Scalar>> pivots(executor, front.pivots);
  Array<PivotRecord> records(executor, tileSize);
  Array<PivotMasks> masks(executor, 1);
  Array<int> ready(executor, std::vector<int>{1});
  FactorArguments<T> a{};
  Array<T> determinants(executor, tileSize);
  a.determinants = determinants.data();
  a.arena = reinterpret_cast<T*>(arenas.data());
  a.otherArena = a.arena + 2 * tileArea;
  std::tie(a.form, a.pivots, a.records, a.masks, a.parked) =
      std::tuple(form, pivots.data(), records.data(), masks.data(), ready.data());
  T* entries = reinterpret_cast<T*>(values.data());
  if (executor.onGpu()) {
    const auto kernel = general ? sweepKernel<T, true> : sweepKernel<T, false>;
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(SweepStorage<T>));
    kernel<<<1, tileThreads, sizeof(SweepStorage<T>)>>>(a, front, entries);
  } else if (general) {
    sweepLu(a, front, 0, entries, reinterpret_cast<T*>(tile.data()));
  } else {
    sweepLdl(a, front, 0, entries);
  }
  return {arenas.toVector(), pivots.toVector()};
}

}  // namespace

TYPED_TEST(Sweep, InvertsThePivotsAndLeavesTheHostsUpdate) {
  using Scalar = typename TypeParam::Scalar;
  for (int seed = 0; seed < 36; ++seed) {
    const Form form =
        std::array{Form::hermitian, Form::general, isComplex<Scalar> ? Form::symmetric : Form::general}[seed % 3];
    const int weakEvery = std::array{100, 11, 1}[seed / 3 % 3];
    const auto [pivots, size] =
        std::array{std::pair(64, 64), std::pair(37, 64), std::pair(5, 19), std::pair(21, 22)}[seed / 9];
    auto tile = randomVector<Scalar>(tileArea, seed);
    for (int k = 0; k < tileArea; ++k) {
      const int i = k % tileSize;
      const int j = k / tileSize;
      const Exact mirror = tile[j + i * tileSize];
      if (i < j && form != Form::general)
        tile[k] = rounded<Scalar>(form == Form::hermitian ? std::conj(mirror) : mirror);
      if (i == j) tile[k] = Scalar((i + 1) % weakEvery == 0 ? 0.01 : i % 3 == 0 ? -9 : 9);
      if (std::max(i, j) >= size) tile[k] = 0;
    }
    SCOPED_TRACE(seed);
    const Front front{0, tileArea, 0, 0, pivots, size};
    const auto host = swept(Executor("host"), form, front, tile);
    const auto [found, signs] = swept(Executor("cuda"), form, front, tile);
    const auto near = [](Exact x, Exact y) { return std::abs(x - y) <= 300 * errorBound<Scalar> * (1 + std::abs(y)); };
    // Rounding may swap the rows of a 2 by 2 pivot, so the inverses are checked as a product.
    const int stride = front.stride(0);
    for (std::size_t k = 0; k < found.size(); ++k) {
      const bool ofInverse =
          static_cast<int>(k % (2 * tileArea)) < pivots * stride && k % (2 * tileArea) % stride < 1U * pivots;
      ASSERT_TRUE(ofInverse || near(found[k], host.first[k])) << "entry " << k;
    }
    for (int j = 0; j < pivots; ++j) {
      std::vector<Exact> y(pivots);
      for (int k = 0; k < pivots * pivots; ++k)
        y[k % pivots] += Exact(found[k % pivots + k / pivots * stride]) * Exact(tile[k / pivots + j * tileSize]);
      for (int i = 0; i < pivots; ++i) {
        Exact x = 0;
        for (int k = 0; k < pivots; ++k) {
          const Exact other = found[(form == Form::general ? 2 * tileArea : 0) + k + i * stride];
          x += (form == Form::symmetric ? other : std::conj(other)) * (signs[k] < 0 ? -y[k] : y[k]);
        }
        ASSERT_TRUE(near(x, i == j ? 1 : 0)) << i << ", " << j;
      }
    }
  }
}

}  // namespace Trigon::test
