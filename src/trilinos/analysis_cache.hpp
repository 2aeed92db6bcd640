// Each MueLu set-up destroys its coarse solver and makes a new one, mostly for the same pattern.
#pragma once

#include "Trigon/core/analysis.hpp"

namespace Trigon::adapters {

/// The cache that Belos's solver managers share. Kokkos::finalize empties it.
core::AnalysisCache& managersAnalyses();

}  // namespace Trigon::adapters
