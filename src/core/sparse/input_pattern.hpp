// The caller's pattern, checked, and its relation to the canonical one.
#pragma once

#include <cstdint>

#include "runtime/host_device.hpp"
#include "sparse/first_fault.hpp"
#include "sparse/pattern.hpp"

namespace Trigon::core {

/// Reads the caller's row offsets, whichever their width, on host or device.
struct OffsetReader {
  const void* data;
  int bytesEach;

  TRIGON_HOST_DEVICE std::int64_t operator[](int row) const {
    return bytesEach == 4 ? static_cast<const std::int32_t*>(data)[row] : static_cast<const std::int64_t*>(data)[row];
  }
};

/// The row that holds the entry at `position`.
TRIGON_HOST_DEVICE int rowOf(const int* offsets, int rows, int position) {
  return lowerBound(offsets, 0, rows + 1, position + 1) - 1;
}

struct InputPattern {
  Pattern pattern;

  // Empty if the caller's pattern is the canonical one, as it mostly is.
  Array<int> givenOffsets;
  Array<int> givenColumns;
  Array<int> sourceStart;  ///< canonical entry k is the sum over sources [sourceStart[k], sourceStart[k + 1])
  Array<int> sources;      ///< positions among the caller's entries, or -1 for none

  bool canonical() const { return sourceStart.empty(); }
  const Array<int>& offsets() const { return canonical() ? pattern.offsets : givenOffsets; }
  const Array<int>& columns() const { return canonical() ? pattern.columns : givenColumns; }
  std::int64_t bytes() const;
  InputPattern lendTo(const Executor& other) const;
};

/// Compares later views with the one that was read.
class PatternComparison {
 public:
  /// The kinds that it reports. A caller that shares the reporter counts its own from `kinds` on.
  enum Kind { offsetChanged, columnChanged, kinds };

  /// Queues the comparison. Throws PatternChanged at once if the sizes differ.
  void start(const InputPattern& input, const PatternView& view, FirstFault::Reporter report);
  /// Throws PatternChanged if anything was found.
  static void judge(const InputPattern& input, const FirstFault::Findings& findings);

 private:
  Array<char> offsets_;
  Array<int> columns_;
};

/// For each canonical entry, the sum of the caller's values. With `oneTriangle`, an entry that the caller did not store
/// mirrors the one that they did.
template <class T>
void sumSources(const InputPattern& input, bool oneTriangle, const T* given, T* sums);

/// Throws InvalidArgument unless the sizes and pointers of the view make sense.
void checkSizes(const PatternView& view);

/// The view's offsets where the executor can read them, copied to `buffer` if need be.
OffsetReader stageOffsets(const Executor& executor, const PatternView& view, Array<char>& buffer);

/// Makes it the pattern of so many copies along a diagonal.
void repeatPattern(InputPattern& input, int copies);

/// Throws InvalidArgument if the view is not well-formed compressed rows.
InputPattern readPattern(const Executor& executor, const PatternView& view);

}  // namespace Trigon::core
