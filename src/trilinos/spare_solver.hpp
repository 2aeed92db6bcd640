// Each MueLu set-up destroys its coarse solver and makes a new one. The old one is kept here in between, so that its
// analysis serves again if the pattern is the same.
#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <memory>
#include <mutex>
#include <utility>

#include "trilinos/named_solver.hpp"

namespace Trigon::adapters {

template <class Scalar>
class SpareSolver {
 public:
  /// Memory that the application believes to be free must stay small beside a GPU's.
  static constexpr std::int64_t largestBytes = std::int64_t{1} << 30;

  /// Swaps in the spare if all ranks hold the same one and it has the solver's name and parameters. Collective.
  void take(std::unique_ptr<NamedSolver<Scalar>>& solver, const mpi::Communicator& comm) {
    Shelf& shelf = theShelf();
    std::unique_lock lock(shelf.mutex);
    std::unique_ptr<NamedSolver<Scalar>> spare = std::move(shelf.solver);
    const double label = spare && spare->hasSameSettings(*solver) ? shelf.label : -1;
    std::array<double, 3> largest{label, -label, shelf.lastLabel + 1};
    lock.unlock();
    comm.max(largest.data(), largest.size());
    if (label > 0 && largest[0] == -largest[1]) solver = std::move(spare);
    lock.lock();
    shelf.lastLabel = label_ = largest[2];
  }

  /// Does nothing unless take() was called.
  void put(std::unique_ptr<NamedSolver<Scalar>> solver) const {
    if (label_ == 0 || !Kokkos::is_initialized() || solver->statistics().peakBytes > largestBytes) return;
    Shelf& shelf = theShelf();
    const std::lock_guard lock(shelf.mutex);
    shelf.solver = std::move(solver);
    shelf.label = label_;
  }

  static void release() {
    const std::lock_guard lock(theShelf().mutex);
    theShelf().solver.reset();
  }

 private:
  struct Shelf {
    std::mutex mutex;
    std::unique_ptr<NamedSolver<Scalar>> solver;
    double label = 0;  ///< the same on the ranks whose solvers were set up together
    double lastLabel = 0;
  };

  // Never destroyed, because CUDA may be gone by then.
  static Shelf& theShelf() {
    static Shelf* const shelf = (Kokkos::push_finalize_hook(release), new Shelf);
    return *shelf;
  }

  double label_ = 0;
};

}  // namespace Trigon::adapters
