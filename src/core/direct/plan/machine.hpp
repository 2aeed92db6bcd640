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

  /// Memory is reused only from one launch to the next, and each launch costs a drained GPU. For fewer of them, the
  /// arena may exceed its least size by this share, or by this many scalars.
  double spareShare = 0.03;
  std::int64_t spareScalars = 8 << 20;

  /// In the solve, one warp takes a block row of a front up to this size, since such tasks are all latency. That needs
  /// two more launches, which pay from this many tasks on.
  int lightFrontEntries = 8192;
  int lightTasks = 2000;

  /// The widths of the bands in which a front is dealt over ranks. Narrow ones balance better, but each step then reads
  /// and writes the rest of the front for few flops.
  int narrowestBand = 128;
  int widestBand = 1024;

  // The model of the time. On the host the first two are those of one thread. The link is one 400 Gb/s port.
  double secondsPerFlop = 1 / 40e12;
  double secondsPerEntry = 1e-11;      ///< of a front, for assembling and storing it
  double secondsPerPivotTile = 12e-6;  ///< on the critical path
  double secondsPerMessage = 20e-6;
  double secondsPerByte = 1 / 45e9;

  static Machine gpu() { return {}; }
  static Machine host() {
    Machine machine;
    machine.pivotBand = 1;  // a few threads would only wait for one another in a band
    machine.phaseFlops = 2e10;
    machine.lightFrontEntries = 0;
    machine.narrowestBand = 64;
    machine.widestBand = 256;
    machine.secondsPerFlop = 1 / 45e9;
    machine.secondsPerEntry = 2e-9;
    machine.secondsPerByte = 1 / 20e9;
    return machine;
  }
  static Machine of(bool onGpu) { return onGpu ? gpu() : host(); }
};

namespace tuning {

inline constexpr int mostPhases = 16;
/// Workspace is placed in quadratic time, in pieces of the factor's size over this, unless a single array is larger.
inline constexpr int regionsPerFactor = 256;

/// A launch of a selected inversion takes new workspace up to the factor's size over this.
inline constexpr int inverseLaunchesPerFactor = 4;

/// Block rows this close to a solve task's own are on the critical path, so it polls for them without pause.
inline constexpr int urgentBlockRows = 2;

/// Host threads cost more to wake than they save on a factor of fewer entries, or a plan of fewer fronts, than these.
inline constexpr std::int64_t smallestSharedFactor = 100000;
inline constexpr int fewestSharedFronts = 1024;
inline constexpr int frontsPerPiece = 256;

}  // namespace tuning
}  // namespace Trigon::core
