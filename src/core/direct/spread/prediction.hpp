// The time that a sequence of jobs would take.
#pragma once

#include "direct/spread/jobs.hpp"

namespace Trigon::core {

/// Each rank has a device and a link of its own, and sends one message at a time while it works.
double predictSeconds(const Jobs& jobs, const Resources& resources);

}  // namespace Trigon::core
