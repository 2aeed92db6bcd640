#include "direct/spread/choice.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "direct/spread/jobs.hpp"
#include "direct/spread/tuning.hpp"

namespace Trigon::core {
namespace {

constexpr const char* limitKey = "Device memory";

std::map<std::size_t, int> ranksByDevice(const std::vector<Report>& reports) {
  std::map<std::size_t, int> counts;
  for (const Report& report : reports) ++counts[report.device];
  return counts;
}

}  // namespace

std::vector<OptionSpec> spreadOptions() {
  return {{gatherKey,
           std::string("auto"),
           {"auto", "always", "never"},
           "Whether one rank holds the whole factor. auto spreads it if it does not fit, or if the ranks have devices "
           "of their own and that saves time."},
          {limitKey,
           0.0,
           {},
           "The GB that each rank may take on its device, or 0 for what is free. The rest of the factor goes to host "
           "memory."}};
}

Choices::Choices(const Executor& executor, const Options& options) : executor_(executor) {
  if (options.count(gatherKey) == 0) return;
  if (Crew(executor.placement().ranks).size() > 1) gather_ = std::get<std::string>(options.at(gatherKey));
  const double limit = 1e9 * std::get<double>(options.at(limitKey));
  if (limit > 0) limit_ = static_cast<std::int64_t>(std::min<double>(limit, unlimitedBytes));
}

bool Choices::fits(std::int64_t held, std::int64_t more) const {
  return held + more <= limit_ && more <= freeBytes(executor_, more);
}

std::vector<Report> Choices::survey(const Crew& crew, std::int64_t wantedBytes) const {
  const Report own = Report::of(executor_, wantedBytes);
  Command command{Command::Kind::report, executor_.onGpu(), wantedBytes};
  crew.tell(&command);
  std::vector<Report> reports = crew.collect(own);
  const auto sharers = ranksByDevice(reports);
  for (Report& report : reports) report.freeBytes /= sharers.at(report.device);
  return reports;
}

bool Choices::spreads(const AssemblyTree& tree, Resources resources, bool fitsOne) const {
  if (gather_ != "auto") return gather_ == "never";
  if (!executor_.onGpu()) resources.weight /= omp_get_max_threads();
  const double alone = resources.secondsFor(layOut(tree).fronts);
  if (fitsOne && alone < tuning::leastSpreadSeconds) return false;
  const std::vector<Report> reports = survey(Crew(executor_.placement().ranks), 0);
  if (!std::all_of(reports.begin(), reports.end(), [](const Report& report) { return report.able; })) return false;
  const std::size_t devices = ranksByDevice(reports).size();
  if (!fitsOne && (devices > 1 || limit_ < unlimitedBytes)) return true;
  if (executor_.onGpu() && devices < reports.size()) return false;
  resources.ranks = static_cast<int>(reports.size());
  return planJobs(tree, resources).seconds * tuning::leastGain < alone;
}

bool Choices::staysWhole(const AssemblyTree& tree, std::int64_t scalarBytes) const {
  const std::int64_t bytes = tree.factorEntries * scalarBytes;
  const bool fitsOne = fits(0, bytes);
  if (spreads(tree, {Machine::of(executor_.onGpu())}, fitsOne)) return false;
  // The tasks of a factor that cannot fit would take long to list.
  if (!fitsOne) {
    const std::int64_t onGpu = executor_.onGpu() ? std::min(limit_, freeBytes(executor_, bytes)) : 0;
    requireFreeMemory(Executor::host(), bytes - onGpu,
                      onGpu > 0 ? "Beyond the GPU's memory, the factor" : "The factor");
  }
  return fitsOne;
}

Choices::Spread Choices::spread(const AssemblyTree& tree, Resources& resources, std::int64_t held,
                                std::int64_t bytes) const {
  Spread spread{Crew(spreads(tree, resources, fits(held, bytes)) ? executor_.placement().ranks : nullptr), {}};
  resources.ranks = spread.crew.size();
  if (!executor_.onGpu()) resources.weight /= omp_get_max_threads();
  for (const Report& report : survey(spread.crew, bytes)) {
    // The host has nowhere to stream to.
    const auto free = static_cast<std::int64_t>(
        executor_.onGpu() ? tuning::usedShare * static_cast<double>(report.freeBytes) : unlimitedBytes);
    spread.room.push_back(std::min(free, limit_ - (spread.room.empty() ? held : 0)));
    if (!executor_.onGpu() && report.able && bytes / resources.ranks > report.freeBytes)
      throw OutOfMemory(
          shortage("Each rank's part of the factorization", bytes / resources.ranks, "host", report.freeBytes));
  }
  // A power of two, so that the bits seldom depend on what other programs hold.
  const std::int64_t least = *std::min_element(spread.room.begin(), spread.room.end());
  resources.window = std::int64_t{1} << std::ilogb(std::max<std::int64_t>(least / resources.scalarBytes, 1));
  return spread;
}

}  // namespace Trigon::core
