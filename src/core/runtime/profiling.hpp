// Names a stretch of work for Nsight. It costs a few nanoseconds when no tool is attached.
#pragma once

#include <nvtx3/nvToolsExt.h>

namespace Trigon::core {

class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name) { nvtxRangePushA(name); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { nvtxRangePop(); }
};

}  // namespace Trigon::core
