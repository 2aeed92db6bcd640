#include "iterative/cg/fused_iteration.hpp"

#include "algebra/row_product.cuh"
#include "iterative/cg/fused_kernel.cuh"
#include "iterative/cg/general_iteration.hpp"
#include "iterative/coarse/coarse_level.hpp"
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

/// Only the default precision has kernels for several columns.
template <class Stored>
constexpr bool takesPacks = std::is_same_v<Stored, SingleOf<Stored>>;

template <class T>
class FusedIteration final : public Iteration<T> {
 public:
  using Real = RealOf<T>;
  static constexpr int widest = fusedColumns<T>;

  FusedIteration(LinearSystem<T>& system, const Ic0Engine<T>& engine)
      : system_(system),
        engine_(engine),
        schedule_(engine.schedule()),
        executor_(schedule_.executor),
        rows_(system.rows()),
        places_(executor_, rows_),
        diagonal_(executor_, static_cast<std::size_t>(schedule_.rows()) * schedule_.pattern.blockSize),
        vectors_(executor_, vectorCount * length()),
        partialSums_(executor_, std::size_t{3} * widest * executor_.properties().multiprocessors),
        recurrences_(executor_, widest) {}

  void refresh() override {
    const int* order = engine_.rowOrder();
    int* places = places_.data();
    forEach(
        executor_, schedule_.rows(), TRIGON_LAMBDA(int i) {
          if (order[i] >= 0) places[order[i]] = i;
        });
    withBlockSize(schedule_.pattern.blockSize, [&](auto size) {
      constexpr int B = decltype(size)::value;
      packMatrix<B>(schedule_, engine_.values(), schedule_.reserveSlots(triangles_.lower, B * B),
                    schedule_.reserveSlots(triangles_.upper, B * B), diagonal_.data());
    });
  }

  int mostColumns() const override {
    bool single = false;
    engine_.withTriangles(
        [&](const auto& factor) { single = takesPacks<typename std::decay_t<decltype(factor)>::Value>; });
    return single && !system_.distributed() ? widest : 1;
  }

  void start(const std::vector<StartingResidual<T>>& columns, CoarseLevel<T>* coarse) override {
    coarse_ = coarse;
    width_ = columns.size() > 1 ? widest : 1;
    const std::size_t size = vectorCount * length() * width_;
    executor_.fillBytes(vectors_.reserve(executor_, size), 0, size * sizeof(T));
    const Scattered<T> scaled = scattered(r);
    for (int c = 0; c < static_cast<int>(columns.size()); ++c) {
      const StartingResidual<T> given = columns[c];
      forEach(
          executor_, rows_, TRIGON_LAMBDA(int i) { scaled(i, c) = given.residual[i] / static_cast<Real>(given.norm); });
    }
    starting_ = true;
  }

  std::vector<Recurrence> iterate(const std::vector<IterationGoal>& goals) override {
    return width_ == 1 ? run<1>(goals) : run<widest>(goals);
  }

  void correct(int column, T* x, double norm) override {
    const Scattered<T> correction = scattered(d);
    forEach(
        executor_, rows_, TRIGON_LAMBDA(int i) { x[i] += correction(i, column) * static_cast<Real>(norm); });
  }

  void direction(int column, T* result) override {
    const Scattered<T> last = scattered(p);
    forEach(
        executor_, rows_, TRIGON_LAMBDA(int i) { result[i] = last(i, column); });
  }

  bool fused() const override { return true; }

  /// q = P c + beta q, for the coarse solution c.
  template <int W>
  void updateCoarsePart(const Goals<W>& goals) {
    const auto prolongator = coarse_->prolongator().view();
    const std::int64_t size = coarse_->prolongator().columns();
    const T* solution = coarse_->solution();
    const Recurrence* recurrences = recurrences_.data();
    const int* places = places_.data();
    const Unknowns<T, 1, W> part{vector(q)};
    forEach(
        executor_, rows_, TRIGON_LAMBDA(int row) {
          if (goals.reached(recurrences)) return;
          auto values = part.load(places[row]);
#pragma unroll
          for (int c = 0; c < W; ++c) {
            values.values[c] = prolongator.times(solution + c * size, row) +
                               values.values[c] * static_cast<Real>(goals.beta(recurrences, c));
          }
          part.store(places[row], values);
        });
  }

  /// Adds the other ranks' terms to u and to the curvature.
  void couple() {
    const RowProduct<T> product{system_.ties().coupling(), system_.ties().exchange(vector(p), places_.data())};
    const Scattered<T> direction = scattered(p);
    const Scattered<T> u = scattered(uy);
    const double* own = system_.totals().results() + FusedTotal::ownCurvature;
    gatherAndReduce<1>(
        system_.totals(), itemsOf(product.a), product,
        TRIGON_LAMBDA(std::int64_t row, T sum, Sums<1> & sums) {
          if (row == 0) sums.values[0] += *own;
          if (sum == T(0)) return;
          u(row, 0) = tagged(u(row, 0) + sum, 0);
          sums.values[0] += realDot(direction(row, 0), sum);
        },
        FusedTotal::curvature);
    system_.sumOverRanks(FusedTotal::curvature, 1);
  }

  /// Completes rho with the coarse level and the other ranks, and advances the recurrences.
  template <int W>
  void finishIteration(const Goals<W>& goals) {
    if (coarse_ != nullptr) coarse_->solve({vector(r), W, W, 1, places_.data()});
    const std::int64_t size = coarse_ != nullptr ? coarse_->prolongator().columns() : 0;
    const T* restricted = coarse_ != nullptr ? coarse_->restricted() : nullptr;
    const T* solution = coarse_ != nullptr ? coarse_->solution() : nullptr;
    const double* totals = system_.totals().results();
    reduce<2 * W>(
        system_.totals(), size + 1,
        TRIGON_LAMBDA(std::int64_t i, Sums<2 * W> & sums) {
          sums = sums + Sums<2 * W>::from([&](int k) {
                   const std::int64_t at = k / 2 * size + i;
                   return i == size    ? totals[FusedTotal::ownSums + k]
                          : k % 2 == 0 ? realDot(restricted[at], solution[at])
                                       : 0;
                 });
        },
        FusedTotal::sums);
    system_.sumOverRanks(FusedTotal::sums, 2 * W);
    Recurrence* recurrences = recurrences_.data();
    const bool starting = std::exchange(starting_, false);
    forEach(
        executor_, 1, TRIGON_LAMBDA(int) { goals.advance(recurrences, totals + FusedTotal::sums, starting); });
  }

 private:
  enum Vector { d, r, s, p, uy, q, vectorCount };

  std::size_t length() const { return roundUp<std::size_t>(schedule_.rows(), warpLanes); }
  T* vector(Vector which) { return vectors_.data() + length() * width_ * which; }
  Scattered<T> scattered(Vector which) { return {vector(which), width_, width_, 1, places_.data()}; }

  template <int W>
  std::vector<Recurrence> run(const std::vector<IterationGoal>& given) {
    Goals<W> goals;
    std::copy(given.begin(), given.end(), goals.of);
    if (coarse_ == nullptr && !system_.distributed()) {
      launch(goals, Stretch::toGoal);
      starting_ = false;
      return recurrences_.toVector();
    }
    if (starting_) {
      launch(goals, Stretch::iteration);
      finishIteration(goals);
    }
    // Iterations that are queued past the goal skip their sweeps, but not their coarse solves.
    const int queued = system_.distributed() ? 1 : tuning::queuedIterations;
    while (true) {
      std::vector<Recurrence> now = recurrences_.toVector();
      if (goals.reached(now.data())) return now;
      int most = 0;
      for (int c = 0; c < W; ++c) most = std::max(most, goals.of[c].iterations - now[c].iterations);
      for (int k = 0; k < std::min(queued, most); ++k) {
        if (coarse_ != nullptr) updateCoarsePart(goals);
        if (system_.distributed()) {
          launch(goals, Stretch::backward);
          couple();
        }
        launch(goals, system_.distributed() ? Stretch::forward : Stretch::iteration);
        finishIteration(goals);
      }
    }
  }

  template <int W>
  void launch(const Goals<W>& goals, Stretch stretch) {
    engine_.withTriangles([&](const auto& factor) {
      using Stored = typename std::decay_t<decltype(factor)>::Value;
      if constexpr (W == 1 || takesPacks<Stored>) {
        withBlockSize(schedule_.pattern.blockSize, [&](auto size) {
          launch<FusedJob<decltype(size)::value, W, T, Stored>>(factor, goals, stretch);
        });
      }
    });
  }

  template <class Job, class Stored>
  void launch(const PackedTriangles<Stored>& factor, const Goals<Job::columns>& goals, Stretch stretch) {
    const Job job{{schedule_, Direction::forward, factor.lower.data(), triangles_.lower.data(), 1, Job::mostThreads},
                  {schedule_, Direction::backward, factor.upper.data(), triangles_.upper.data(), 1, Job::mostThreads},
                  diagonal_.data(),
                  engine_.inverseDiagonal(),
                  {vector(d)},
                  {vector(r)},
                  {vector(s)},
                  {vector(p)},
                  {vector(uy)},
                  {coarse_ != nullptr ? vector(q) : nullptr},
                  partialSums_.data(),
                  system_.totals().results(),
                  recurrences_.data(),
                  goals,
                  stretch,
                  starting_};
    launchResident(executor_, fusedKernel<Job>, job.lower.shape(), job);
  }

  LinearSystem<T>& system_;
  const Ic0Engine<T>& engine_;
  const Schedule& schedule_;
  const Executor& executor_;
  const int rows_;
  CoarseLevel<T>* coarse_ = nullptr;
  int width_ = 1;
  bool starting_ = true;

  Array<int> places_;  ///< of the given rows in the schedule
  PackedTriangles<T> triangles_;
  Array<T> diagonal_, vectors_;
  Array<double> partialSums_;
  Array<Recurrence> recurrences_;
};

}  // namespace

template <class T>
std::unique_ptr<Iteration<T>> makeIc0Iteration(LinearSystem<T>& system, Engine<T>* engine) {
  if (engine == nullptr || !system.executor().onGpu()) return makeGeneralIteration(system, engine, false);
  return std::make_unique<FusedIteration<T>>(system, dynamic_cast<const Ic0Engine<T>&>(*engine));
}

#define INSTANTIATE(T) template std::unique_ptr<Iteration<T>> makeIc0Iteration(LinearSystem<T>&, Engine<T>*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
