#include "krylov/fused_iteration.hpp"

#include "device/for_each.cuh"
#include "device/resident.cuh"
#include "krylov/fused_kernel.cuh"

namespace Trigon::core {
namespace {

/// Lays A out like the factor.
template <int B, class T>
void packMatrix(const Schedule& schedule, const T* values, T* lower, T* upper, T* diagonal) {
  const BlockPattern pattern = schedule.pattern;
  const int* order = schedule.order.data();
  const int* earlier = schedule.links.earlier.data();
  const int* blockOf = schedule.links.block.data();
  const int* lowerLinks = schedule.lower.links.data();
  const int* upperLinks = schedule.upper.links.data();
  const auto read = TRIGON_LAMBDA(int row, int block) {
    return Block<T, B>::read(values + block, B == 1 ? 0 : pattern.end(order[row]) - pattern.begin(order[row]));
  };
  forEach(
      schedule.executor, pattern.links, TRIGON_LAMBDA(int slot) {
        const Block<T, B> below = read(earlier[lowerLinks[slot]], blockOf[lowerLinks[slot]]).adjoint();
        storeInSlot(upper, slot, read(earlier[upperLinks[slot]], blockOf[upperLinks[slot]]));
        storeInSlot(lower, slot, below);
      });
  forEach(
      schedule.executor, pattern.nodes,
      TRIGON_LAMBDA(int row) { read(row, pattern.self(order[row])).storeAt(diagonal, row); });
}

template <class T>
class FusedIteration final : public Iteration<T> {
 public:
  using Real = RealOf<T>;

  FusedIteration(const HermitianMatrix<T>& matrix, const Ic0Engine<T>& engine)
      : matrix_(matrix),
        engine_(engine),
        schedule_(engine.schedule()),
        executor_(schedule_.executor),
        rows_(matrix.pattern().rows),
        mostBlocks_(2 * executor_.properties().multiprocessors),
        triangles_{{executor_, schedule_.slotValues()}, {executor_, schedule_.slotValues()}},
        diagonal_(executor_, static_cast<std::size_t>(rows_) * schedule_.pattern.blockSize),
        vectors_(executor_, vectorCount * roundUp<std::size_t>(rows_, warpLanes)),
        partialSums_(executor_, std::size_t{3} * mostBlocks_),
        recurrence_(executor_, 1) {}

  void refresh() override {
    withBlockSize(schedule_.pattern.blockSize, [&](auto size) {
      packMatrix<decltype(size)::value>(schedule_, matrix_.values(), triangles_.lower.data(), triangles_.upper.data(),
                                        diagonal_.data());
    });
  }

  void start(const T* residual, double norm) override {
    vectors_.fillBytes(0);
    const int* order = engine_.rowOrder();
    T* scaled = vector(r);
    forEach(
        executor_, rows_, TRIGON_LAMBDA(int i) { scaled[i] = residual[order[i]] / static_cast<Real>(norm); });
    starting_ = true;
  }

  Recurrence iterate(const IterationGoal& goal) override {
    engine_.withTriangles([&](const auto& factor) {
      withBlockSize(schedule_.pattern.blockSize, [&](auto size) { launch<decltype(size)::value>(factor, goal); });
    });
    starting_ = false;
    return recurrence_.read(0);
  }

  void correct(T* x, double norm) override {
    const int* order = engine_.rowOrder();
    const T* correction = vector(d);
    forEach(
        executor_, rows_, TRIGON_LAMBDA(int i) { x[order[i]] += correction[i] * static_cast<Real>(norm); });
  }

 private:
  enum Vector { d, r, s, p, uy, vectorCount };

  T* vector(Vector which) { return vectors_.data() + vectors_.size() / vectorCount * which; }

  template <int B, class Stored>
  void launch(const PackedTriangles<Stored>& factor, const IterationGoal& goal) {
    using Job = FusedJob<B, T, Stored>;
    const Job job{{TriangleView(schedule_, Direction::forward), triangles_.lower.data(), factor.lower.data()},
                  {TriangleView(schedule_, Direction::backward), triangles_.upper.data(), factor.upper.data()},
                  diagonal_.data(),
                  engine_.inverseDiagonal(),
                  vector(d),
                  vector(r),
                  vector(s),
                  vector(p),
                  vector(uy),
                  partialSums_.data(),
                  recurrence_.data(),
                  goal,
                  starting_,
                  tuning::interleave};
    const std::int64_t blocks = ceilDiv(schedule_.warpsInFlight(1) * warpLanes, Job::blockThreads);
    launchResident(executor_, fusedKernel<Job>, std::min<std::int64_t>(blocks, mostBlocks_), Job::blockThreads, job);
  }

  const HermitianMatrix<T>& matrix_;
  const Ic0Engine<T>& engine_;
  const Schedule& schedule_;
  const Executor& executor_;
  int rows_;
  int mostBlocks_;
  PackedTriangles<T> triangles_;
  Array<T> diagonal_, vectors_;
  Array<double> partialSums_;
  Array<Recurrence> recurrence_;
  bool starting_ = true;
};

}  // namespace

template <class T>
std::unique_ptr<Iteration<T>> makeFusedIteration(const HermitianMatrix<T>& matrix, const Ic0Engine<T>& engine) {
  return std::make_unique<FusedIteration<T>>(matrix, engine);
}

#define INSTANTIATE(T) \
  template std::unique_ptr<Iteration<T>> makeFusedIteration(const HermitianMatrix<T>&, const Ic0Engine<T>&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
