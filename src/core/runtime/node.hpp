// What the machine, the batch system and the MPI launcher allow this process.
#pragma once

#include <cstdint>

namespace Trigon::core {

/// The host memory that the process can still use.
std::int64_t freeHostBytes();

/// This process's share of the cores, which it has with the other ranks of its node. At least 1.
int shareOfCores();

}  // namespace Trigon::core
