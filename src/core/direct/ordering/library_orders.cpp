#include "direct/ordering/library_orders.hpp"

#include <amd.h>
#ifdef TRIGON_HAS_METIS
#include <metis.h>
#endif

#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <string>
#include <vector>

#include "Trigon/core/errors.hpp"
#include "direct/ordering/tuning.hpp"

namespace Trigon::core {
namespace {

[[noreturn]] void fail(const std::string& library, int status, int outOfMemory) {
  if (status == outOfMemory) throw OutOfMemory(library + " ran out of host memory");
  throw InvalidArgument(library + " cannot order the matrix, and gives the status " + std::to_string(status));
}

/// AMD walks a vertex's list each time that a neighbor goes, so its time follows the sum of the squared degrees. This
/// is the highest degree that keeps that sum in proportion to the edges.
int highestAffordableDegree(const Graph& graph) {
  std::vector<double> counts(graph.vertices());
  double edges = 0;
  for (int v = 0; v < graph.vertices(); ++v) {
    ++counts[graph.degree(v)];
    edges += graph.degree(v);
  }
  double left = std::max(tuning::fewWalkedEdges, tuning::hubWeight * edges * edges / graph.vertices());
  int degree = 1;
  while (degree < graph.vertices() && (left -= counts[degree] * degree * degree) > 0) ++degree;
  return std::min(degree, tuning::denseDegree(graph.vertices()));
}

}  // namespace

Buffer<int> amdOrder(const Graph& graph) {
  Buffer<int> order(graph.vertices());
  std::iota(order.begin(), order.end(), 0);
  if (graph.neighbors.empty()) return order;
  const PackedGraph packed = pack(Executor::host(), graph);
  std::array<double, AMD_CONTROL> control{};
  amd_defaults(control.data());
  control[AMD_DENSE] = (highestAffordableDegree(graph) + 0.5) / std::sqrt(graph.vertices());
  const int status = amd_order(graph.vertices(), packed.offsets.data(), packed.neighbors.data(), order.data(),
                               control.data(), nullptr);
  if (status < AMD_OK) fail("AMD", status, AMD_OUT_OF_MEMORY);
  return order;
}

#ifdef TRIGON_HAS_METIS

namespace {

/// METIS reseeds rand() and replaces two signal handlers. This lends it a generator, and puts everything back.
class ProcessStateGuard {
 public:
  ProcessStateGuard() : applicationGenerator_(initstate(1, generator_.data(), generator_.size())) {
    sigaction(SIGABRT, nullptr, &abortAction_);
    sigaction(SIGTERM, nullptr, &terminateAction_);
  }
  ProcessStateGuard(const ProcessStateGuard&) = delete;
  ProcessStateGuard& operator=(const ProcessStateGuard&) = delete;
  ~ProcessStateGuard() {
    sigaction(SIGABRT, &abortAction_, nullptr);
    sigaction(SIGTERM, &terminateAction_, nullptr);
    setstate(applicationGenerator_);
  }

 private:
  alignas(int) std::array<char, 128> generator_{};
  char* applicationGenerator_;
  struct sigaction abortAction_ {};
  struct sigaction terminateAction_ {};
};

}  // namespace

bool hasMetis() { return true; }

Buffer<int> metisOrder(const Graph& graph) {
  idx_t vertices = graph.vertices();
  std::vector<idx_t> order(vertices);
  std::iota(order.begin(), order.end(), 0);
  if (!graph.neighbors.empty()) {
    const PackedGraph packed = pack(Executor::host(), graph);
    std::vector<idx_t> offsets(packed.offsets.data(), packed.offsets.data() + packed.offsets.size());
    std::vector<idx_t> neighbors(packed.neighbors.data(), packed.neighbors.data() + packed.neighbors.size());
    std::vector<idx_t> position(vertices);
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const ProcessStateGuard guard;
    const int status =
        METIS_NodeND(&vertices, offsets.data(), neighbors.data(), nullptr, nullptr, order.data(), position.data());
    if (status != METIS_OK) fail("METIS", status, METIS_ERROR_MEMORY);
  }
  return {order.begin(), order.end()};
}

#else

bool hasMetis() { return false; }

Buffer<int> metisOrder(const Graph& /*graph*/) {
  throw InvalidArgument("the Ordering \"metis\" is not available: Trigon was built without METIS");
}

#endif

}  // namespace Trigon::core
