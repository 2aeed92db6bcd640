// The inner loop of CG, which solves A d = r from d = 0. Restarts and the true residual are handled around it.
#pragma once

#include <cfloat>
#include <vector>

#include "runtime/host_device.hpp"

namespace Trigon::core {

struct IterationGoal {
  int iterations = 0;
  double residualSquared = 0;
};

/// The scalars of the recurrence. They live where the vectors do.
struct Recurrence {
  enum class Fault { none, indefinite, overflow };

  double rho = 0;  ///< r^H M^-1 r
  double beta = 0;
  double residualSquared = 0;
  int iterations = 0;
  Fault fault = Fault::none;

  TRIGON_HOST_DEVICE bool reached(const IterationGoal& goal) const {
    return fault != Fault::none || iterations >= goal.iterations || residualSquared <= goal.residualSquared;
  }

  /// Why no step can be taken along a direction with this p^H A p.
  TRIGON_HOST_DEVICE Fault judge(double curvature) const {
    if (!(rho > 0 && rho <= DBL_MAX && curvature >= -DBL_MAX && curvature <= DBL_MAX)) return Fault::overflow;
    return curvature > 0 ? Fault::none : Fault::indefinite;
  }

  TRIGON_HOST_DEVICE void advance(double newRho, double newResidualSquared) {
    *this = {newRho, newRho / rho, newResidualSquared, iterations + 1};
  }
};

template <class T>
class CoarseLevel;

/// r = residual / norm, whose 2-norm is 1, so that no square leaves the range of doubles.
template <class T>
struct StartingResidual {
  const T* residual;
  double norm;
};

/// It may take several columns at once, each with a recurrence of its own.
template <class T>
class Iteration {
 public:
  virtual ~Iteration() = default;

  /// Takes up the matrix's present values, after the preconditioner has.
  virtual void refresh() = 0;
  virtual int mostColumns() const { return 1; }
  /// Unless `coarse` is null, it is added to the preconditioner until the next start.
  virtual void start(const std::vector<StartingResidual<T>>& columns, CoarseLevel<T>* coarse) = 0;
  /// Goes on until each column has reached its goal, or one has a fault. A column that stops before the others stops
  /// for good. Waits for the device.
  virtual std::vector<Recurrence> iterate(const std::vector<IterationGoal>& goals) = 0;
  /// x += norm d
  virtual void correct(int column, T* x, double norm) = 0;
  /// Copies the last direction, which is the one at fault if there is a fault.
  virtual void direction(int column, T* p) = 0;
  /// Whether the sweeps of the preconditioner take the product and the updates along.
  virtual bool fused() const { return false; }
};

}  // namespace Trigon::core
