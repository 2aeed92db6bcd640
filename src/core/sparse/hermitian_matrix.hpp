// The caller's matrix in canonical form, and every check of it. All engines share this.
#pragma once

#include <cstdint>

#include "Trigon/core/options.hpp"
#include "sparse/boundary_rows.hpp"
#include "sparse/first_fault.hpp"
#include "sparse/input_pattern.hpp"

namespace Trigon::core {

/// The row "One triangle" of every solver's option table.
OptionSpec triangleOption();

template <class T>
class HermitianMatrix {
 public:
  /// Throws InvalidArgument if the view is not well-formed compressed rows.
  HermitianMatrix(const Executor& executor, const PatternView& view, const Options& options = {});

  /// Copies the values of a matrix with the constructor's pattern. Throws unless they are finite and Hermitian to
  /// rounding, apart from boundary rows, with a positive diagonal. Waits for the device.
  void load(const PatternView& view, const void* values);
  /// The same for a caller who vouches for the pattern.
  void load(const void* values, Memory memory) { load(values, memory, nullptr); }

  const Pattern& pattern() const { return input_.pattern; }
  /// One for each entry of pattern(), exactly Hermitian. The address never changes.
  const T* values() const { return values_.data(); }
  /// If there are any, values() lacks their columns.
  const BoundaryRows<T>& boundary() const { return boundary_; }
  /// Where the vectors most likely lie.
  Memory vectorMemory() const { return vectorMemory_; }
  std::int64_t bytes() const;
  /// For checks that engines make, so that they need not allocate.
  FirstFault& fault() const { return fault_; }

 private:
  void load(const void* values, Memory memory, const PatternView* toCompare);

  InputPattern input_;
  Memory vectorMemory_;
  bool oneTriangle_;
  BoundaryRows<T> boundary_;
  Array<T> values_;
  Array<T> staged_, summed_;
  Array<char> stagedOffsets_;
  Array<int> stagedColumns_;
  mutable FirstFault fault_;
};

}  // namespace Trigon::core
