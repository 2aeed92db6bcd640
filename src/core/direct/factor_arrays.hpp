// The arrays that a plan's tasks work on, and their launches.
#pragma once

#include <array>
#include <memory>

#include "direct/numeric.hpp"

namespace Trigon::core {

/// Where each side's tasks find the values of the plan's entries.
template <class T>
struct EntryValues {
  std::array<const T*, 2> values{}, borderEnds{};
};

/// The plan must outlive it.
template <class T>
class FactorArrays {
 public:
  /// `forPeers` asks for an arena that MPI can send from.
  FactorArrays(const Executor& executor, const FactorPlan& plan, Form form, bool forPeers = false)
      : executor_(executor), plan_(plan), form_(form), forPeers_(forPeers) {}

  std::int64_t bytes() const;
  bool allocated() const { return base_ != nullptr; }
  void allocate();

  /// The arguments of a new factorization's launches, which take their numbers as they come.
  BothSides<T> startFactor(const EntryValues<T>& entries, RealOf<T> leastPivot);
  void launch(const BothSides<T>& arguments, Launch tasks, const std::function<void()>& meanwhile = {});
  /// The same for up to solveWidth right-hand sides.
  SolveArguments<T> startSolve(DenseView<const T> b, DenseView<T> x, int forwardSide);
  void launch(const SolveArguments<T>& arguments, Launch tasks);

  /// The width of the work vectors for so many right-hand sides.
  int workWidth(int count) const { return executor_.onGpu() && count > 1 ? roundUp(count, 8) : count; }
  const Executor& executor() const { return executor_; }
  const FactorPlan& plan() const { return plan_; }
  Form form() const { return form_; }
  int sides() const { return sidesOf(form_); }
  T* arena(int side) const { return base_ + side % sides() * plan_.arenaSize; }
  RealOf<T>* pivots() { return pivots_.data(); }
  RealOf<T>* inverseSizes() { return inverseSizes_.data(); }
  T* determinants() { return determinants_.data(); }
  PivotMasks* masks() { return masks_.data(); }
  Array<PivotRecord>& records() { return records_; }

 private:
  std::size_t counterCount() const;
  int* progress(int side);

  const Executor& executor_;
  const FactorPlan& plan_;
  const Form form_;
  const bool forPeers_;
  T* base_ = nullptr;  ///< of one of the next two, which holds each side's arena
  Array<T> arena_;
  std::shared_ptr<void> peerArena_;
  Array<T> wideWork_;  ///< for work vectors that do not fit the arena
  Array<RealOf<T>> pivots_, inverseSizes_;
  Array<T> determinants_;
  Array<PivotMasks> masks_;
  Array<PivotRecord> records_;
  Array<int> counters_;
  int launches_ = 0;
};

}  // namespace Trigon::core
