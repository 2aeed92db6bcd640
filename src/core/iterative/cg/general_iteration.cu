#include "iterative/cg/general_iteration.hpp"

#include "algebra/reduce.cuh"
#include "algebra/vectors.hpp"
#include "iterative/coarse/coarse_level.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

/// Places among the totals.
enum Total { rho, residualSquared, curvature };

/// The kernels read the recurrence from the executor's memory and do nothing once its goal is reached. So the host
/// queues several iterations before it looks.
template <class T>
class GeneralIteration final : public Iteration<T> {
 public:
  using Real = RealOf<T>;

  GeneralIteration(LinearSystem<T>& system, Engine<T>* engine, bool jacobi)
      : system_(system),
        executor_(system.executor()),
        engine_(engine),
        rows_(system.rows()),
        d_(executor_, rows_),
        r_(executor_, rows_),
        p_(executor_, rows_),
        q_(executor_, rows_),
        z_(executor_, engine != nullptr ? rows_ : 0),
        inverseDiagonal_(executor_, jacobi ? rows_ : 0),
        recurrence_(executor_, 1) {}

  void refresh() override {
    if (inverseDiagonal_.empty()) return;
    const DenseView<T> diagonal{inverseDiagonal_.data(), rows_};
    extractDiagonal(executor_, system_.block(), diagonal.data);
    evaluate<T>(executor_, Formula::reciprocal, {}, diagonal.readOnly(), {}, diagonal);
  }

  void start(const std::vector<StartingResidual<T>>& columns, CoarseLevel<T>* coarse) override {
    coarse_ = coarse;
    const T* residual = columns.front().residual;
    const double norm = columns.front().norm;
    d_.fillBytes(0);
    p_.fillBytes(0);
    T* r = r_.data();
    const Preconditioned z = preconditioned();
    reduce<2>(
        system_.totals(), rows_, TRIGON_LAMBDA(std::int64_t i, Sums<2> & sums) {
          r[i] = residual[i] / static_cast<Real>(norm);
          z.measure(i, sums);
        });
    precondition();
    Recurrence* recurrence = recurrence_.data();
    const double* totals = system_.totals().results();
    forEach(
        executor_, 1, TRIGON_LAMBDA(int) {
          *recurrence = {totals[rho], 0, totals[residualSquared]};
        });
  }

  std::vector<Recurrence> iterate(const std::vector<IterationGoal>& goals) override {
    const IterationGoal& goal = goals.front();
    // Iterations queued past the goal still multiply and precondition, so fewer are queued where that is dear.
    const int queued = !executor_.onGpu() || system_.distributed() ? 1 : engine_ != nullptr ? 4 : 16;
    while (true) {
      const Recurrence recurrence = recurrence_.read(0);
      if (recurrence.reached(goal)) return {recurrence};
      for (int k = 0; k < std::min(queued, goal.iterations - recurrence.iterations); ++k) step(goal);
    }
  }

  void correct(int /*column*/, T* x, double norm) override {
    evaluate<T>(executor_, Formula::axpy, static_cast<Real>(norm), {d_.data(), rows_}, {x, rows_}, {x, rows_});
  }

  void direction(int /*column*/, T* p) override {
    executor_.copy(p, executor_.memory(), p_.data(), executor_.memory(), p_.bytes());
  }

  void step(const IterationGoal& goal) {
    Recurrence* recurrence = recurrence_.data();
    const double* totals = system_.totals().results();
    T* d = d_.data();
    T* r = r_.data();
    T* p = p_.data();
    T* q = q_.data();
    const Preconditioned z = preconditioned();
    forEach(
        executor_, rows_, TRIGON_LAMBDA(int i) {
          if (!recurrence->reached(goal)) p[i] = z[i] + p[i] * static_cast<Real>(recurrence->beta);
        });
    system_.multiply(p, q, curvature);
    reduce<2>(
        system_.totals(), rows_, TRIGON_LAMBDA(std::int64_t i, Sums<2> & sums) {
          if (recurrence->reached(goal) || recurrence->judge(totals[curvature]) != Recurrence::Fault::none) return;
          const auto alpha = static_cast<Real>(recurrence->rho / totals[curvature]);
          d[i] += p[i] * alpha;
          r[i] -= q[i] * alpha;
          z.measure(i, sums);
        });
    precondition();
    forEach(
        executor_, 1, TRIGON_LAMBDA(int) {
          if (recurrence->reached(goal)) return;
          recurrence->fault = recurrence->judge(totals[curvature]);
          if (recurrence->fault == Recurrence::Fault::none) recurrence->advance(totals[rho], totals[residualSquared]);
        });
  }

  /// Completes z and the sums that measure() began.
  void precondition() {
    if (engine_ != nullptr || coarse_ != nullptr) {
      const T* r = r_.data();
      T* z = z_.data();
      TwoLevel<T>(engine_, coarse_).solve(vectorAt(executor_, r, rows_), vectorAt(executor_, z, rows_));
      reduce<1>(
          system_.totals(), rows_,
          TRIGON_LAMBDA(std::int64_t i, Sums<1> & sums) { sums.values[0] += realDot(r[i], z[i]); }, rho);
    }
    system_.sumOverRanks(rho, 2);
  }

  /// z = M^-1 r, which is stored only if an engine computes it.
  struct Preconditioned {
    const T* r;
    const T* stored;
    const T* inverseDiagonal;

    TRIGON_HOST_DEVICE T operator[](std::int64_t i) const {
      return stored != nullptr ? stored[i] : inverseDiagonal != nullptr ? r[i] * realPart(inverseDiagonal[i]) : r[i];
    }

    TRIGON_HOST_DEVICE void measure(std::int64_t i, Sums<2>& sums) const {
      if (stored == nullptr) sums.values[rho] += realDot(r[i], (*this)[i]);
      sums.values[residualSquared] += realDot(r[i], r[i]);
    }
  };

 private:
  Preconditioned preconditioned() const { return {r_.data(), z_.data(), inverseDiagonal_.data()}; }

  LinearSystem<T>& system_;
  const Executor& executor_;
  Engine<T>* engine_;
  CoarseLevel<T>* coarse_ = nullptr;
  int rows_;
  Array<T> d_, r_, p_, q_, z_, inverseDiagonal_;
  Array<Recurrence> recurrence_;
};

}  // namespace

template <class T>
std::unique_ptr<Iteration<T>> makeGeneralIteration(LinearSystem<T>& system, Engine<T>* engine, bool jacobi) {
  return std::make_unique<GeneralIteration<T>>(system, engine, jacobi);
}

#define INSTANTIATE(T) template std::unique_ptr<Iteration<T>> makeGeneralIteration(LinearSystem<T>&, Engine<T>*, bool);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
