#include "mpi/gathering.hpp"

#include <array>
#include <cmath>

#include "Trigon/core/gpu_identity.hpp"

namespace Trigon::mpi {

core::OptionSpec gatherOption() {
  return {core::gatherKey,
          std::string("auto"),
          {"auto", "always", "never"},
          "Whether one rank solves for all. auto does so if they all use the same GPU, where they would otherwise take "
          "turns in every iteration."};
}

bool shouldGather(const Communicator& comm, const core::Options& options, core::Placement placement,
                  const std::function<core::PatternView()>& own) {
  const auto& choice = std::get<std::string>(options.at(gatherOption().name));
  if (choice != "auto" || comm.size() == 1) return choice == "always";

  // With their mirror images, more entries than this may not fit one rank's 32-bit indices.
  constexpr double mostEntries = 1 << 29;
  std::array<double, 2> sums{};                          // of the ranks on a GPU, and of the entries
  std::array<double, 2> extremes{-HUGE_VAL, -HUGE_VAL};  // of the GPUs' labels, and of their negatives
  placement.turn = core::rankOnNode();
  comm.together([&] {
    const core::PatternView pattern = own();
    const std::string gpu = core::gpuIdentity(std::get<std::string>(options.at("Device")), pattern, placement);
    const auto label = static_cast<double>(std::hash<std::string>()(gpu));
    sums = {gpu.empty() ? 0.0 : 1.0, static_cast<double>(pattern.entries)};
    if (!gpu.empty()) extremes = {label, -label};
  });
  comm.sum(sums.data(), sums.size());
  comm.max(extremes.data(), extremes.size());
  return sums[0] > 1 && sums[1] <= mostEntries && extremes[0] == -extremes[1];
}

}  // namespace Trigon::mpi
