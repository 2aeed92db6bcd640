// Decides whether CG adds the coarse level, from counts alone.
//
// It starts without, and looks at the progress after 16, 32, 64 iterations and so on. The coarse level comes in once
// the iterations that it would save outweigh its set-up, if its space holds the direction that CG has arrived at.
#pragma once

#include "iterative/cg/iteration.hpp"
#include "iterative/cg/linear_system.hpp"
#include "iterative/coarse/coarse_level.hpp"

namespace Trigon::core {

enum class CoarseUse { never, always, whenItPays };

/// The calls that are not const are collective, apart from renew(), and decide alike on all ranks.
template <class T>
class Escalation {
 public:
  /// The arguments must outlive it.
  Escalation(LinearSystem<T>& system, CoarseUse use, Statistics& statistics)
      : system_(system), use_(use), statistics_(statistics), coarse_(system.matrix(), system.ties()) {}

  /// The matrix has new values.
  void renew(const NearNullSpace<T>& given);
  /// Sets the coarse level up if it is always used.
  void prepare();
  /// Null unless it is in use.
  CoarseLevel<T>* coarse() { return inUse_ ? &coarse_ : nullptr; }

  /// The iterations of a run after which look() is next due.
  int nextLook(int done) const;
  /// Returns whether the coarse level has come in, so that the run has to start again. `columns` are still to be
  /// solved.
  bool look(Iteration<T>& iteration, int column, const Recurrence& now, const IterationGoal& goal, int columns);
  /// Takes note of a run that has ended, so that many short solves add up.
  void record(const Recurrence& end);

 private:
  /// In iterations without a coarse level.
  struct Costs {
    double iteration, setup;
    double plausible;  ///< for a whole solve of this size
  };

  Costs costs();
  void begin();

  LinearSystem<T>& system_;
  const CoarseUse use_;
  Statistics& statistics_;
  CoarseLevel<T> coarse_;
  std::optional<Costs> costs_;
  bool inUse_ = false, failed_ = false;
  double lastRho_ = 0;
  double wasted_ = 0;  ///< the iterations that earlier runs on these values would have saved
};

}  // namespace Trigon::core
