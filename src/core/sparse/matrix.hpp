// The caller's matrix in canonical form, with what one pass over it shows. Any engine starts from this.
#pragma once

#include <cstdint>
#include <string>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/options.hpp"
#include "runtime/type_map.hpp"
#include "sparse/input_pattern.hpp"

namespace Trigon::core {

/// The row "One triangle" of every solver's option table.
OptionSpec triangleOption();

/// Which of the later steps the values need.
struct Survey {
  bool asymmetric = false;  ///< by more than rounding
  bool diagonalNotPositive = false;
  bool extreme = false;  ///< a diagonal entry is so large or so small that an elimination could leave the range
};

template <class T>
class Matrix {
 public:
  /// `input` must outlive the matrix.
  Matrix(const Executor& executor, const InputPattern& input, const Options& options);

  /// Copies the values, which must be finite. Mirror images that differ only by rounding are made equal. If a pattern
  /// is given, it must be the one analyzed. Waits for the device.
  void load(const void* values, Memory memory, const PatternView* pattern = nullptr);

  const Executor& executor() const { return *input_.pattern.executor; }
  const Pattern& pattern() const { return input_.pattern; }
  /// One for each entry of pattern().
  const T* values() const { return values_.data(); }
  /// 1 / sqrt|a(i,i)|, which scales the diagonal to one. It is 1 where the diagonal is zero.
  const RealOf<T>* scales() const { return scales_.data(); }
  const Survey& survey() const { return survey_; }
  std::int64_t bytes() const;
  /// For the checks of later steps, so that they need not allocate.
  FirstFault& fault() const { return fault_; }

  /// A failure at entry k of the pattern.
  Failure failureAt(int k, Failure::Kind kind, std::string text) const;
  std::string valueText(int k) const;

 private:
  InputPattern input_;
  bool oneTriangle_;
  PatternComparison comparison_;
  Array<T> values_, staged_, summed_;
  Array<RealOf<T>> scales_;
  Survey survey_;
  mutable FirstFault fault_;
};

}  // namespace Trigon::core
