// Compressed rows that own their host memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "Trigon/core/views.hpp"

namespace Trigon::mpi {

struct HostPattern {
  std::vector<std::int64_t> offsets{0};
  std::vector<int> columns;

  HostPattern() = default;
  /// Copies a pattern that is in host memory.
  explicit HostPattern(const core::PatternView& view) : columns(view.columns, view.columns + view.entries) {
    if (view.rows > 0) withOffsets(view, [&](const auto* first) { offsets.assign(first, first + view.rows + 1); });
  }

  int rows() const { return static_cast<int>(offsets.size()) - 1; }
  std::int64_t entries() const { return static_cast<std::int64_t>(columns.size()); }
  void endRow() { offsets.push_back(entries()); }
  core::PatternView view() const { return {rows(), entries(), offsets.data(), columns.data()}; }

  bool equals(const core::PatternView& view) const {
    bool same = view.rows == rows() && view.entries == entries();
    if (!same || rows() == 0) return same;
    withOffsets(view, [&](const auto* first) { same = std::equal(offsets.begin(), offsets.end(), first); });
    return same && std::equal(columns.begin(), columns.end(), view.columns);
  }

 private:
  template <class Use>
  static void withOffsets(const core::PatternView& view, Use use) {
    if (view.offsets.bytesEach() == 8) {
      use(static_cast<const std::int64_t*>(view.offsets.data()));
    } else {
      use(static_cast<const std::int32_t*>(view.offsets.data()));
    }
  }
};

template <class Scalar>
struct HostMatrix {
  HostPattern pattern;
  std::vector<Scalar> values;

  core::CsrView<Scalar> view() const { return {pattern.view(), values.data()}; }
};

}  // namespace Trigon::mpi
