// One rank's share of a factor that is spread or streamed. All ranks make each call together, and throw together.
#pragma once

#include <memory>
#include <optional>

#include "direct/factor_arrays.hpp"
#include "direct/spread/courier.hpp"
#include "direct/spread/crew.hpp"
#include "direct/spread/share_plan.hpp"

namespace Trigon::core {

/// What a helper needs of it, whatever the scalar.
class AnyShare {
 public:
  virtual ~AnyShare() = default;
  /// Takes part in rank 0's factorization or solve.
  virtual void obey(const Command& command) = 0;
};

template <class T>
class Share final : public AnyShare {
 public:
  /// What only rank 0 has. The plan gives the order, and must outlive the share.
  struct Source {
    const Pattern* pattern = nullptr;
    const FactorPlan* plan = nullptr;
    AssemblyTree tree = {};
  };

  Share(const Executor& executor, Crew crew, const Command& command, Source source);

  void obey(const Command& command) override;

  // The rest is for rank 0.

  /// On several ranks, side 1 needs no values of its own.
  void factor(const EntryValues<T>& entries, RealOf<T> leastPivot);
  /// For up to solveWidth right-hand sides.
  void solve(DenseView<const T> b, DenseView<T> x, int forwardSide);

  FactorArrays<T>& arrays() { return *arrays_; }
  Pivots<T> pivots();
  int ranks() const { return crew_.size(); }
  /// The most on any rank's device, with `held` more on this one's, and the most in any rank's host memory.
  std::int64_t peakBytes(std::int64_t held) const;
  std::int64_t streamedBytes() const;

 private:
  struct Footprint {
    std::int64_t device, host;
  };
  /// The pivots of one job.
  struct Columns {
    int rank, first, count, pivotsBefore;
  };

  Jobs agreeOnJobs(const Command& command, AssemblyTree& tree);
  void dealEntries(const Jobs& jobs);
  void planOwn(const Jobs& jobs, const Command& command);
  std::int64_t bytesBesideArrays() const;
  std::size_t pieceSize() const;
  void allocate();
  EntryValues<T> dealValues(const EntryValues<T>& entries);
  void run(const Action& action, const BothSides<T>& arguments);
  void collectPivots();
  void run(const Sweep& sweep, const SolveArguments<T>& arguments, T* vectors, int forwardSide);
  void finish();
  bool several() const { return crew_.size() > 1; }
  T* streamed(int side) const { return static_cast<T*>(host_.get()) + side % arrays_->sides() * plan_.hostSize; }

  const Executor& executor_;
  const Crew crew_;
  const Form form_;
  const bool forPeers_;
  const Pattern* pattern_;
  const FactorPlan* whole_;
  Courier courier_;
  SharePlan plan_;
  FactorPlan tasks_;
  std::optional<FactorArrays<T>> arrays_;
  std::shared_ptr<void> host_;
  std::vector<Columns> columns_;
  std::vector<int> entryCounts_;  ///< of each rank
  Array<int> sources_, asked_;    ///< where rank 0 has this rank's entries, and those that it was asked for
  Array<T> values_, outgoing_, vectors_;
  std::vector<Footprint> footprints_;
};

}  // namespace Trigon::core
