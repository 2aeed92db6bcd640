#include "trilinos/step.hpp"

#include <Kokkos_Core.hpp>
#include <Teuchos_TimeMonitor.hpp>
#include <chrono>

namespace Trigon::adapters {
namespace {

struct Region {
  explicit Region(const std::string& name) { Kokkos::Profiling::pushRegion(name); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};

}  // namespace

Step::Step(const std::string& solver, const char* step)
    : timer_(Teuchos::TimeMonitor::getNewCounter(solver + ": " + step)) {}

void Step::run(const std::function<void()>& work) {
  const Teuchos::TimeMonitor monitor(*timer_);
  const Region region(timer_->name());
  const auto start = std::chrono::steady_clock::now();
  work();
  seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  ++count_;
}

}  // namespace Trigon::adapters
