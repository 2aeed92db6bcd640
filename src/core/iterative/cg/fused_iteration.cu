#include "iterative/cg/fused_iteration.hpp"

#include "iterative/cg/fused_kernel.cuh"
#include "iterative/cg/general_iteration.hpp"
#include "iterative/triangular/adjoint.cuh"
#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

/// Lays A out like the factor.
template <int B, class T>
void packMatrix(const Schedule& schedule, const T* values, T* lower, T* upper, T* diagonal) {
  const BlockPattern pattern = schedule.pattern;
  const int* order = schedule.order.data();
  const int* earlier = schedule.links.earlier.data();
  const int* blockOf = schedule.links.block.data();
  // The k-th value of a block in this row.
  const auto read = TRIGON_LAMBDA(int row, int block, int k) {
    const int stride = B == 1 ? 0 : pattern.end(order[row]) - pattern.begin(order[row]);
    return values[block + k / B * stride + k % B];
  };
  constexpr int size = B * B;
  forEach(
      schedule.executor, pattern.links * size,
      TRIGON_LAMBDA(int k) { upper[k] = read(earlier[k / size], blockOf[k / size], k % size); });
  forEach(
      schedule.executor, pattern.nodes * size,
      TRIGON_LAMBDA(int k) { diagonal[k] = read(k / size, pattern.self(order[k / size]), k % size); });
  storeAdjoint<B>(schedule, upper, lower);
}

template <class T>
class FusedIteration final : public Iteration<T> {
 public:
  using Real = RealOf<T>;

  FusedIteration(const PreparedMatrix<T>& matrix, const Ic0Engine<T>& engine)
      : matrix_(matrix),
        engine_(engine),
        schedule_(engine.schedule()),
        executor_(schedule_.executor),
        rows_(matrix.pattern().rows),
        diagonal_(executor_, static_cast<std::size_t>(rows_) * schedule_.pattern.blockSize),
        vectors_(executor_, vectorCount * roundUp<std::size_t>(rows_, warpLanes)),
        partialSums_(executor_, std::size_t{3} * executor_.properties().multiprocessors),
        recurrence_(executor_, 1) {}

  void refresh() override {
    withBlockSize(schedule_.pattern.blockSize, [&](auto size) {
      constexpr int B = decltype(size)::value;
      packMatrix<B>(schedule_, matrix_.values(), schedule_.reserveSlots(triangles_.lower, B * B),
                    schedule_.reserveSlots(triangles_.upper, B * B), diagonal_.data());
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

  void direction(T* result) override {
    const int* order = engine_.rowOrder();
    const T* last = vector(p);
    forEach(
        executor_, rows_, TRIGON_LAMBDA(int i) { result[order[i]] = last[i]; });
  }

  bool fused() const override { return true; }

 private:
  enum Vector { d, r, s, p, uy, vectorCount };

  T* vector(Vector which) { return vectors_.data() + vectors_.size() / vectorCount * which; }

  template <int B, class Stored>
  void launch(const PackedTriangles<Stored>& factor, const IterationGoal& goal) {
    using Job = FusedJob<B, T, Stored>;
    const Job job{{schedule_, Direction::forward, factor.lower.data(), triangles_.lower.data(), 1, Job::mostThreads},
                  {schedule_, Direction::backward, factor.upper.data(), triangles_.upper.data(), 1, Job::mostThreads},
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
                  starting_};
    launchResident(executor_, fusedKernel<Job>, job.lower.shape(), job);
  }

  const PreparedMatrix<T>& matrix_;
  const Ic0Engine<T>& engine_;
  const Schedule& schedule_;
  const Executor& executor_;
  int rows_;

  PackedTriangles<T> triangles_;
  Array<T> diagonal_, vectors_;
  Array<double> partialSums_;
  Array<Recurrence> recurrence_;
  bool starting_ = true;
};

}  // namespace

template <class T>
std::unique_ptr<Iteration<T>> makeIc0Iteration(LinearSystem<T>& system, Engine<T>* engine) {
  if (engine == nullptr || !system.executor().onGpu() || system.distributed())
    return makeGeneralIteration(system, engine, false);
  return std::make_unique<FusedIteration<T>>(system.matrix(), dynamic_cast<const Ic0Engine<T>&>(*engine));
}

#define INSTANTIATE(T) template std::unique_ptr<Iteration<T>> makeIc0Iteration(LinearSystem<T>&, Engine<T>*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
