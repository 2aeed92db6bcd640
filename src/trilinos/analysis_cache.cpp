#include "trilinos/analysis_cache.hpp"

#include <Kokkos_Core.hpp>

#include "Trigon/Register.hpp"

namespace Trigon {

core::AnalysisCache& adapters::managersAnalyses() {
  // Memory that the application believes to be free must stay small beside a GPU's.
  constexpr std::int64_t mostBytes = 256'000'000;
  // Never destroyed, because CUDA may be gone by then.
  static auto* const cache =
      (Kokkos::push_finalize_hook([] { managersAnalyses().clear(); }), new core::AnalysisCache(mostBytes));
  return *cache;
}

void releaseSpareSolvers() { adapters::managersAnalyses().clear(); }

}  // namespace Trigon
