// The caller's matrix in canonical form, with what one pass over it shows. Any engine starts from this.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/options.hpp"
#include "runtime/scalar.hpp"
#include "sparse/input_pattern.hpp"

namespace Trigon::core {

/// The row "One triangle" of every solver's option table.
OptionSpec triangleOption();

/// Whether an entry and what its mirror image implies are so close that an engine may take either: that costs a
/// third of the promised backward error at worst. `diagonal` is the smaller of their rows' diagonal entries, or a
/// penalty would hide all that its row says of its neighbours.
template <class T>
TRIGON_HOST_DEVICE bool differOnlyByRounding(T value, T other, RealOf<T> diagonal) {
  return magnitude(value - other) <= 16 * epsilon<T> * std::max({magnitude(value), magnitude(other), diagonal});
}

/// What a factorization may assume. A real symmetric matrix counts as Hermitian.
enum class Form { definite, hermitian, symmetric, general };

/// Only the general form tells rows from columns.
TRIGON_HOST_DEVICE int sidesOf(Form form) { return form == Form::general ? 2 : 1; }

/// Which of the later steps the values need.
struct Survey {
  /// How an entry differs from its mirror image, at worst.
  enum class Gap {
    rounding,
    unclear,  ///< it takes a closer look to tell a boundary row or a slight error from the next
    wide
  };

  Gap hermitian = Gap::rounding, symmetric = Gap::rounding;
  bool diagonalNotPositive = false;
  bool extreme = false;  ///< a diagonal entry is so large or so small that an elimination could leave the range

  Gap gap(Form form) const { return form == Form::symmetric ? symmetric : hermitian; }
};

template <class T>
class Matrix {
 public:
  /// `input` must outlive the matrix. One that `borrows` does not copy values that it can read where they are, unless
  /// it had to keep the last ones.
  Matrix(const Executor& executor, const InputPattern& input, const Options& options, bool borrows = false);

  /// The values must be finite. If a pattern is given, it must be the one analyzed. Waits for the device.
  ///
  /// If the last values were regular, `workAhead` may queue work that takes these to be so too, and wait for that. It
  /// returns whether it has seen that fault() has no findings.
  void load(const void* values, Memory memory, const PatternView* pattern = nullptr,
            const std::function<bool()>& workAhead = {});
  /// Hands borrowed values back, after copying them if they are to be kept.
  void endLoan(bool keep);

  const Executor& executor() const { return *input_.pattern.executor; }
  const Pattern& pattern() const { return input_.pattern; }
  const InputPattern& input() const { return input_; }
  bool oneTriangle() const { return oneTriangle_; }
  /// One for each entry of pattern().
  const T* values() const { return values_; }
  /// For each entry of the pattern's margin, its value, and then the conjugate of its mirror image's.
  const T* marginValues() const { return marginValues_; }
  void lendMarginValues(const T* values) { marginValues_ = values; }
  /// 1 / sqrt|a(i,i)|, which scales the diagonal to one. It is 1 where the diagonal is zero.
  const RealOf<T>* scales() const { return scales_.data(); }
  const Survey& survey() const { return survey_; }
  std::int64_t bytes() const;
  /// How many values bytes() counts.
  std::size_t ownEntries() const { return own_.size(); }
  /// For the checks of later steps, so that they need not allocate.
  FirstFault& fault() const { return fault_; }

  /// A failure at entry k of the pattern.
  Failure failureAt(int k, Failure::Kind kind, std::string text) const;
  std::string valueText(int k) const;

 private:
  InputPattern input_;
  bool oneTriangle_, borrows_;
  PatternComparison comparison_;
  const T* values_ = nullptr;
  const T* marginValues_ = nullptr;
  Array<T> own_, staged_;
  Array<RealOf<T>> scales_;
  Survey survey_;
  bool regular_ = false;  ///< the survey has found nothing
  mutable FirstFault fault_;
};

}  // namespace Trigon::core
