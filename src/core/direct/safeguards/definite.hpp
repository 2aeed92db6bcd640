// The safeguards of a Cholesky factorization.
#pragma once

#include "direct/safeguards/evidence.hpp"
#include "direct/safeguards/safeguards.hpp"

namespace Trigon::core {

template <class T>
class DefiniteSafeguards final : public Safeguards<T> {
 public:
  /// If another form can take over, it refuses sooner.
  DefiniteSafeguards(DirectEngine<T>& engine, PreparedMatrix<T>& matrix, const Options& options, Statistics& statistics,
                     bool lastResort)
      : Safeguards<T>(engine, matrix, options, statistics), engine_(engine), lastResort_(lastResort) {}

  bool workAhead() override;

 private:
  using Base = Safeguards<T>;
  using Base::executor_, Base::fixes_, Base::matrix_, Base::rows_, Base::spectrum_, Base::springs_, Base::statistics_;

  double factorAndJudge() override;
  Evidence eliminateAsGiven();
  Evidence eliminate(double shift);
  /// Holds rows until the least eigenvalue is clear of rounding, and returns it.
  double settle(Evidence& evidence);
  /// Returns the least shift that does not fail, with which the matrix is then factored.
  double factorShifted(Evidence& evidence);
  std::vector<int> rowsOfLocalNullVectors(double shift);

  DirectEngine<T>& engine_;
  const bool lastResort_;
  bool shifted_ = false;
  std::optional<Evidence> ahead_;
};

}  // namespace Trigon::core
