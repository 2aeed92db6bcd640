// The count and the time of one step of a solver.
#pragma once

#include <Teuchos_RCP.hpp>
#include <Teuchos_Time.hpp>
#include <functional>
#include <string>

namespace Trigon::adapters {

/// Shows as "SOLVER: STEP" in Teuchos's timer summary and in Kokkos Tools.
class Step {
 public:
  Step(const std::string& solver, const char* step);

  void run(const std::function<void()>& work);

  /// Of this object's runs that succeeded.
  int count() const { return count_; }
  double seconds() const { return seconds_; }

 private:
  Teuchos::RCP<Teuchos::Time> timer_;
  int count_ = 0;
  double seconds_ = 0;
};

}  // namespace Trigon::adapters
