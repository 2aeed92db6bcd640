#include "runtime/node.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "Trigon/core/gpu_identity.hpp"

namespace Trigon::core {
namespace {

/// The variables in which a launcher tells a process its rank on the node and the number of ranks there. Asking MPI
/// would be collective, and the inner solvers of a Schwarz method each have a communicator to themselves.
struct Launcher {
  const char* rank;
  const char* ranks;
};
constexpr std::array<Launcher, 6> launchers{{{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
                                             {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
                                             {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
                                             {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
                                             {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},
                                             {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}}};

/// The number that the variable starts with. Slurm's is a list such as "4(x2),3", whose first count is the largest.
int fromLauncher(const char* Launcher::*variable, int least) {
  for (const Launcher& launcher : launchers) {
    if (const char* value = std::getenv(launcher.*variable)) {
      return std::max(least, static_cast<int>(std::strtol(value, nullptr, 10)));
    }
  }
  return least;
}

/// The tightest limit of the control groups that hold this process, as batch systems and containers set them.
/// A file with two numbers gives their quotient.
double controlGroupLimit(const char* file) {
  double tightest = HUGE_VAL;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.rfind("0::/", 0) != 0) continue;
    std::filesystem::path folder = "/sys/fs";
    for (const auto& name : std::filesystem::path("cgroup" + line.substr(3))) {
      std::ifstream numbers((folder /= name) / file);
      double limit = 0;
      double period = 0;
      if (numbers >> limit) tightest = std::min(tightest, numbers >> period ? limit / period : limit);
    }
  }
  return tightest;
}

int coresOf(pid_t process) {
  cpu_set_t cores;
  return sched_getaffinity(process, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 0;
}

}  // namespace

int rankOnNode() { return fromLauncher(&Launcher::rank, 0); }

std::int64_t freeHostBytes() {
  std::ifstream facts("/proc/meminfo");
  double kibibytes = 0x1p50;
  double value = 0;
  for (std::string key; facts >> key >> value; facts.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (key == "MemAvailable:") kibibytes = value;
    if (key == "SwapFree:") kibibytes += value;
  }
  return static_cast<std::int64_t>(std::min(controlGroupLimit("memory.max"), 1024 * kibibytes));
}

int shareOfCores() {
  static const int share = [] {
    // A launcher that binds each rank to some cores keeps all of the job's for itself.
    const int own = omp_get_num_procs();
    const double ofNode = std::min<double>(std::max(own, coresOf(getppid())), controlGroupLimit("cpu.max"));
    return std::clamp(static_cast<int>(ofNode) / fromLauncher(&Launcher::ranks, 1), 1, own);
  }();
  return share;
}

}  // namespace Trigon::core
