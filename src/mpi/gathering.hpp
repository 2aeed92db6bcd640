// Whether Trigon_CG iterates on every rank's rows, or on one rank for all.
#pragma once

#include "Trigon/core/options.hpp"
#include "mpi/layout.hpp"

namespace Trigon::mpi {

core::OptionSpec gatherOption();

/// `options` are resolved, and hold that option. `own` gives this rank's pattern. Collective.
bool shouldGather(const Communicator& comm, const core::Options& options, core::Placement placement,
                  const std::function<core::PatternView()>& own);

}  // namespace Trigon::mpi
