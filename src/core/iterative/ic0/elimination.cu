#include "iterative/ic0/elimination.hpp"

#include "gpu/resident.cuh"
#include "gpu/waiting.cuh"
#include "iterative/triangular/adjoint.cuh"
#include "iterative/triangular/host_levels.hpp"
#include "iterative/triangular/tuning.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

/// A block that an earlier row computes. On the host the levels have seen to it that it is there.
template <int B, class T>
TRIGON_HOST_DEVICE Block<T, B> awaitBlock(const T* blocks, std::size_t index) {
#ifdef __CUDA_ARCH__
  while (true) {
    const auto block = Block<T, B>::from([&](int k) { return peek(blocks + index * B * B + k); });
    bool pending = false;
#pragma unroll
    for (int k = 0; k < B * B; ++k) pending |= isPending(block.values[k]);
    if (!pending) return block;
  }
#else
  return Block<T, B>::at(blocks, index);
#endif
}

/// The inverse of the upper Cholesky factor of a Hermitian block.
template <int B, class T>
TRIGON_HOST_DEVICE Block<T, B> invertRoot(Block<T, B> a, Segment<RealOf<T>, B>& pivots) {
  auto inverse = Block<T, B>::from([](int k) { return RealOf<T>(k / B == k % B ? 1 : 0); });
#pragma unroll
  for (int k = 0; k < B; ++k) {
    pivots.values[k] = realPart(a(k, k));
    const RealOf<T> scale = 1 / cuda::std::sqrt(pivots.values[k]);
#pragma unroll
    for (int i = 0; i <= k; ++i) inverse(i, k) *= scale;
#pragma unroll
    for (int j = k + 1; j < B; ++j) {
      a(k, j) *= scale;
#pragma unroll
      for (int i = 0; i <= k; ++i) inverse(i, j) -= inverse(i, k) * a(k, j);
#pragma unroll
      for (int i = k + 1; i <= j; ++i) a(i, j) -= conjugate(a(k, i)) * a(k, j);
    }
  }
  return inverse;
}

/// Computes one block row of R from earlier ones.
template <int B, class T>
struct RowElimination {
  using Square = Block<T, B>;

  BlockPattern pattern;
  const int* order;
  const int* offsets;
  const int* later;
  const int* block;
  const int* incomingOffsets;
  const int* incoming;
  const int* incomingFrom;
  const T* values;
  RealOf<T> diagonalScale;
  T* offDiagonal;
  T* inverseRoots;
  T* inverseDiagonal;
  RealOf<T>* pivots;
  int logLanes = 0;
  int logPieces = 0;  ///< a long row's links are dealt out to several groups of lanes, which all find its pivot

  /// The sum of R(j, row)^H R(j, column) over the rows j that have both. A far longer list is searched, not
  /// walked, so that a dense row costs a logarithm.
  TRIGON_HOST_DEVICE Square update(int row, int column) const {
    int own = incomingOffsets[row];
    const int ownEnd = incomingOffsets[row + 1];
    int other = incomingOffsets[column];
    const int otherEnd = incomingOffsets[column + 1];
    constexpr int lopsided = 8;
    const bool searchOwn = (ownEnd - own) / lopsided > otherEnd - other;
    const bool searchOther = (otherEnd - other) / lopsided > ownEnd - own;
    Square sum{};
    while (own < ownEnd && other < otherEnd) {
      const int a = incomingFrom[own];
      const int b = incomingFrom[other];
      if (a == b) {
        const int ownLink = incoming[own++];
        const int otherLink = incoming[other++];
        sum.addProduct(awaitBlock<B>(offDiagonal, ownLink).adjoint(), awaitBlock<B>(offDiagonal, otherLink));
      } else if (a < b) {
        own = searchOwn ? lowerBound(incomingFrom, own, ownEnd, b) : own + 1;
      } else {
        other = searchOther ? lowerBound(incomingFrom, other, otherEnd, a) : other + 1;
      }
    }
    return sum;
  }

  TRIGON_HOST_DEVICE void operator()(int row, const Lanes& lanes, int piece = 0) const {
    if (piece > 0 && offsets[row] + piece * lanes.count >= offsets[row + 1]) return;
    const int node = order[row];
    const int stride = pattern.end(node) - pattern.begin(node);
    const auto reduced = [&](int link) {
      return Square::read(values + block[link], stride) - update(row, later[link]);
    };
    Square diagonal = Square::read(values + pattern.self(node), stride);
#pragma unroll
    for (int k = 0; k < B; ++k) diagonal(k, k) *= diagonalScale;

    // A lane's first block comes before the pivot, so that little is left to do once the last earlier row arrives.
    int link = offsets[row] + piece * lanes.count + lanes.index;
    const int end = offsets[row + 1];
    Square entry = link < end ? reduced(link) : Square{};

    Square sum{};
    for (int k = incomingOffsets[row] + lanes.index; k < incomingOffsets[row + 1]; k += lanes.count) {
      const Square above = awaitBlock<B>(offDiagonal, incoming[k]);
      sum.addProduct(above.adjoint(), above);
    }
    sum.sumOver(lanes);
    Segment<RealOf<T>, B> rowPivots;
    const Square inverseRoot = invertRoot(diagonal - sum, rowPivots);

    while (link < end) {
      (inverseRoot.adjoint() * entry).publishAt(offDiagonal, link);
      link += lanes.count << logPieces;
      if (link < end) entry = reduced(link);
    }
    if (piece != 0 || lanes.index != 0) return;
    rowPivots.storeAt(pivots, row);
    inverseRoot.storeAt(inverseRoots, row);
    (inverseRoot * inverseRoot.adjoint()).storeAt(inverseDiagonal, row);
  }
};

template <int B, class T>
__global__ void eliminationKernel(const __grid_constant__ RowElimination<B, T> job) {
  const Lanes lanes = Lanes::ofThisThread(job.logLanes);
  const int groups = static_cast<int>(gridDim.x * blockDim.x) >> job.logLanes;
  for (std::int64_t task = (blockIdx.x * blockDim.x + threadIdx.x) >> job.logLanes;
       task >> job.logPieces < job.pattern.nodes; task += groups) {
    job(static_cast<int>(task >> job.logPieces), lanes, static_cast<int>(task) & ((1 << job.logPieces) - 1));
  }
}

template <int B, class T>
void eliminate(const Schedule& schedule, RowElimination<B, T> job) {
  const Executor& executor = schedule.executor;
  if (!executor.onGpu()) {
    forEachRowOnHost(schedule, Direction::forward, [&](int row) { job(row, Lanes{}); });
    return;
  }
  constexpr int blockThreads = 128;
  const int nodes = schedule.pattern.nodes;
  const std::int64_t rowsInFlight = std::int64_t{ceilDiv(nodes, schedule.depth)} * tuning::levelsInFlight;
  const int warpsToSpare = executor.properties().multiprocessors * tuning::warpsToSpareEach;
  job.logLanes = rowsInFlight <= warpsToSpare ? logWarpLanes : logLanesFor(ceilDiv(schedule.pattern.links, nodes), 1);
  job.logPieces = logLanesFor(2 * (schedule.pattern.links / nodes), warpLanes);
  const int leastRows = std::min(nodes, executor.properties().multiprocessors * tuning::leastWarpsEach);
  const std::int64_t threads = std::max<std::int64_t>(rowsInFlight, leastRows) << (job.logLanes + job.logPieces);
  launchResident(executor, eliminationKernel<B, T>, {ceilDiv(threads, blockThreads), blockThreads}, job);
}

template <int B, class T, class Stored>
void packBlocks(const Schedule& schedule, const T* offDiagonal, const T* inverseRoots, Stored* lower, Stored* upper,
                int* overflow) {
  const int* earlier = schedule.links.earlier.data();
  forEach(
      schedule.executor, schedule.pattern.links * B * B, TRIGON_LAMBDA(int k) {
        const int link = k / (B * B);
        const auto row = Block<T, 1, B>::at(inverseRoots, earlier[link] * B + k / B % B);
        upper[k] = static_cast<Stored>((row * Segment<T, B>::read(offDiagonal + link * B * B + k % B, B)).values[0]);
        if (!isFinite(upper[k])) fetchMax(*overflow, 1);
      });
  storeAdjoint<B>(schedule, upper, lower);
}

}  // namespace

template <class T>
Elimination<T>::Elimination(const Schedule& schedule) : schedule_(schedule) {
  const std::size_t size = schedule.pattern.blockSize;
  offDiagonal_.reserve(schedule.executor, size * size * schedule.pattern.links);
  inverseRoots_.reserve(schedule.executor, size * size * schedule.pattern.nodes);
  inverseDiagonal_.reserve(schedule.executor, size * size * schedule.pattern.nodes);
  pivots_.reserve(schedule.executor, size * schedule.pattern.nodes);
}

template <class T>
void Elimination<T>::run(const T* values, double shift) {
  if (schedule_.executor.onGpu()) offDiagonal_.fillBytes(pendingByte);
  const Links& links = schedule_.links;
  withBlockSize(schedule_.pattern.blockSize, [&](auto size) {
    eliminate<decltype(size)::value, T>(
        schedule_, {schedule_.pattern, schedule_.order.data(), schedule_.upper.offsets.data(),
                    schedule_.upper.columns.data(), links.block.data(), schedule_.lower.offsets.data(),
                    links.ofLowerSlot.data(), schedule_.lower.columns.data(), values, static_cast<RealOf<T>>(1 + shift),
                    offDiagonal_.data(), inverseRoots_.data(), inverseDiagonal_.data(), pivots_.data()});
  });
}

template <class T>
template <class Stored>
void Elimination<T>::pack(Stored* lower, Stored* upper, int* overflow) const {
  withBlockSize(schedule_.pattern.blockSize, [&](auto size) {
    packBlocks<decltype(size)::value>(schedule_, offDiagonal_.data(), inverseRoots_.data(), lower, upper, overflow);
  });
}

template <class T>
std::int64_t Elimination<T>::bytes() const {
  return static_cast<std::int64_t>(offDiagonal_.bytes() + 2 * inverseRoots_.bytes() + pivots_.bytes());
}

#define INSTANTIATE(T) template class Elimination<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)
#define INSTANTIATE_PACK(T, Stored) template void Elimination<T>::pack(Stored*, Stored*, int*) const;
TRIGON_FOR_STORED_SCALARS(INSTANTIATE_PACK)

}  // namespace Trigon::core
