#include "iterative/cg/escalation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace Trigon::core {
namespace {

constexpr int firstLook = 8;
/// What CG takes with a coarse level that works, for each digit of the residual.
constexpr double iterationsPerDigit = 10;
/// A residual that stands still says only that the end is far.
constexpr double farthestForecast = 64;
/// Nor does CG often take more than this many times the root of the rows, unless it has shown so.
constexpr double iterationsPerRoot = 10;
/// Of a column that shares its sweeps with others.
constexpr double sharedColumnCost = 0.5;
/// The coarse level leaves about this many times the root of the missed share of the iterations.
constexpr double missedWeight = 1.5;

double digits(double squareFrom, double squareTo) { return std::log10(squareFrom / squareTo) / 2; }

}  // namespace

template <class T>
void Escalation<T>::renew(const NearNullSpace<T>& given) {
  inUse_ = failed_ = false;
  wasted_ = 0;
  statistics_.coarseRows = 0;
  if (use_ == CoarseUse::whenItPays) statistics_.solver = "Trigon_IC0";
  if (use_ != CoarseUse::never) coarse_.renew(given);
}

template <class T>
void Escalation<T>::prepare() {
  if (use_ == CoarseUse::always) begin();
}

template <class T>
void Escalation<T>::begin() {
  coarse_.factor(statistics_);
  statistics_.solver = "Trigon_TwoLevel";
  inUse_ = true;
}

// Microseconds on an H200. On the host all steps are bound by memory, and keep their ratios at any size.
template <class T>
typename Escalation<T>::Costs Escalation<T>::costs() {
  if (costs_) return *costs_;
  const Pattern& pattern = system_.matrix().pattern();
  std::array<double, 4> sums{1.0 * pattern.rows, 1.0 * pattern.entries(), pattern.rows > 0 ? 1.0 : 0,
                             system_.executor().onGpu() ? 1.0 : 0};
  system_.ties().sum(sums.data(), sums.size());
  const auto [rows, entries, ranks, gpus] = sums;
  const double plausible = iterationsPerRoot * std::sqrt(rows);
  if (gpus == 0) return costs_.emplace(Costs{1.25, 30 + 1e5 / entries, plausible});
  const double fine = (system_.distributed() ? 100 : 15) + (4e-6 * entries + 3e-5 * rows) / ranks;
  const double coarse = (system_.distributed() ? 100 : 45) + 4e-5 * rows + 1e-6 * entries;
  const double setup = 2500 + 8e-3 * rows + 5e-5 * entries / ranks;
  return costs_.emplace(Costs{1 + coarse / fine, setup / fine, plausible});
}

template <class T>
int Escalation<T>::nextLook(int done) const {
  constexpr int never = std::numeric_limits<int>::max();
  if (use_ != CoarseUse::whenItPays || inUse_ || failed_ || !system_.ties().canGather()) return never;
  int look = firstLook;
  while (look <= done && look < never / 2) look *= 2;
  return look > done ? look : never;
}

template <class T>
bool Escalation<T>::look(Iteration<T>& iteration, int column, const Recurrence& now, const IterationGoal& goal,
                         int columns) {
  const double gained = digits(std::exchange(lastRho_, now.rho), now.rho);
  if (now.iterations == firstLook) return false;
  const Costs cost = costs();
  const double digitsLeft = digits(now.residualSquared, goal.residualSquared);
  const double left = now.iterations * std::min(farthestForecast, digitsLeft / std::max(2 * gained, 1e-9));
  const double saved =
      std::min<double>({left, std::max(cost.plausible, 2.0 * now.iterations), 1.0 * goal.iterations - now.iterations}) -
      cost.iteration * iterationsPerDigit * digitsLeft;
  const double weight = 1 + (columns - 1) * (iteration.mostColumns() > 1 ? sharedColumnCost : 1);
  if (wasted_ + weight * saved <= cost.setup) return false;
  try {
    Array<T> direction;
    system_.ties().together(
        [&] { iteration.direction(column, direction.reserve(system_.executor(), system_.rows())); });
    if (!(missedWeight * std::sqrt(std::max(coarse_.missedShare(direction.data()), 0.0)) * cost.iteration < 1))
      return false;
    begin();
  } catch (const OutOfMemory&) {
    failed_ = true;
  } catch (const NotPositiveDefinite&) {
    failed_ = true;  // CG will find that for itself
  }
  return inUse_;
}

template <class T>
void Escalation<T>::record(const Recurrence& end) {
  if (!costs_ || inUse_ || !(end.residualSquared > 0)) return;
  wasted_ += std::max(
      0.0, end.iterations - costs_->iteration * iterationsPerDigit * std::max(digits(1, end.residualSquared), 1.0));
}

#define INSTANTIATE(T) template class Escalation<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
