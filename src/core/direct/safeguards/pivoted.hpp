// The safeguards of LDL and LU, whose solves are always checked.
#pragma once

#include "direct/pivoting/pivoted_engine.hpp"
#include "direct/safeguards/safeguards.hpp"

namespace Trigon::core {

template <class T>
class PivotedSafeguards final : public Safeguards<T> {
 public:
  PivotedSafeguards(PivotedEngine<T>& engine, PreparedMatrix<T>& matrix, const Options& options, Statistics& statistics)
      : Safeguards<T>(engine, matrix, options, statistics), engine_(engine) {}

 private:
  using Base = Safeguards<T>;
  using Base::fixes_, Base::matrix_, Base::spectrum_, Base::springs_, Base::statistics_;

  double factorAndJudge() override;
  /// Improves the factor, and holds rows, until the least singular value is clear of rounding. Returns that.
  double settle();
  int nullity() const { return engine_.summary().replaced + static_cast<int>(springs_.size()); }
  /// Whether the factor's errors are too small to have carried an eigenvalue across zero.
  bool keepsSigns(double least);
  double search(int known) { return spectrum_.search(known, 0, error()); }
  double error() const;

  PivotedEngine<T>& engine_;
  bool wasSingular_ = false, wasClose_ = false;
};

}  // namespace Trigon::core
