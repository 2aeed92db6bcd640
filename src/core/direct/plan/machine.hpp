// What the planner knows of the machine that will run its plan. Any machine can run any plan.
#pragma once

#include <cstdint>

namespace Trigon::core {

/// The defaults were measured on an H100.
struct Machine {
  /// Tile columns that are worked on together, so that a block row is fetched from memory once for all of them.
  int pivotBand = 4;
  int updateBand = 8;

  /// Subtrees with this many flops fill the machine by themselves, so they are finished one after the other.
  double phaseFlops = 3e12;

  /// Memory is reused only from one launch to the next. A launch ends once it has taken this many scalars of workspace,
  /// or the factor's size over the divisor, whichever is more: more launches save memory, and each costs a drained GPU.
  std::int64_t launchWorkspace = 16 << 20;
  int launchWorkspaceDivisor = 8;

  /// In the solve, one warp takes a block row of a front up to this size, since such tasks are all latency. That needs
  /// two more launches, which pay from this many tasks on.
  int lightFrontEntries = 8192;
  int lightTasks = 2000;

  static Machine gpu() { return {}; }
  static Machine host() {
    Machine machine;
    machine.pivotBand = 1;  // a few threads would only wait for one another in a band
    machine.phaseFlops = 2e10;
    machine.lightFrontEntries = 0;
    return machine;
  }
};

namespace tuning {

/// Bounds the launches, whose memory is placed in quadratic time.
inline constexpr int mostPhases = 16;

/// Block rows this close to a solve task's own are on the critical path, so it polls for them without pause.
inline constexpr int urgentBlockRows = 2;

/// Host threads cost more to wake than they save on a factor of fewer entries, or a plan of fewer fronts, than these.
inline constexpr std::int64_t smallestSharedFactor = 100000;
inline constexpr int fewestSharedFronts = 1024;
inline constexpr int frontsPerPiece = 256;

}  // namespace tuning
}  // namespace Trigon::core
