// Whether a factor stays whole on one device, is spread over the ranks, or is streamed to host memory.
#pragma once

#include <vector>

#include "direct/spread/crew.hpp"
#include "direct/symbolic/assembly_tree.hpp"

namespace Trigon::core {

/// The rows "Gather" and "Device memory".
std::vector<OptionSpec> spreadOptions();

/// On rank 0. The others may be asked what they have.
class Choices {
 public:
  /// Options that are absent have their defaults.
  Choices(const Executor& executor, const Options& options);

  /// As far as an analysis can tell. Throws OutOfMemory if the factor would fit nowhere.
  bool staysWhole(const AssemblyTree& tree, std::int64_t scalarBytes) const;
  /// Whether `more` bytes can be had beside those that are held.
  bool fits(std::int64_t held, std::int64_t more) const;

  struct Spread {
    Crew crew;
    std::vector<std::int64_t> room;  ///< the bytes that each rank's share may take
  };
  /// For a factor that takes about `bytes`, besides what rank 0 holds already. Completes the resources.
  Spread spread(const AssemblyTree& tree, Resources& resources, std::int64_t held, std::int64_t bytes) const;

 private:
  /// For each rank. Those on one device divide its free memory.
  std::vector<Report> survey(const Crew& crew, std::int64_t wantedBytes) const;
  bool spreads(const AssemblyTree& tree, Resources resources, bool fitsOne) const;

  const Executor& executor_;
  std::string gather_ = "always";
  std::int64_t limit_ = unlimitedBytes;
};

}  // namespace Trigon::core
