// Writes an Amesos2::Status, whose fields are private.
#pragma once

#include <Amesos2_Status.hpp>
#include <cstddef>

namespace Trigon::adapters {

template <class, class>
class StatusKey;

}  // namespace Trigon::adapters

/// Only SolverCore may write a Status, but deriving from it would restrict the matrix types and wrap the vectors anew
/// in each solve. This specialization is that friend and nothing more.
template <>
class Amesos2::SolverCore<Trigon::adapters::StatusKey, void, void> {
 public:
  static void finish(Status& status, EPhase phase) {
    status.last_phase_ = phase;
    status.numPreOrder_ += phase == PREORDERING ? 1 : 0;
    status.numSymbolicFact_ += phase == SYMBFACT ? 1 : 0;
    status.numNumericFact_ += phase == NUMFACT ? 1 : 0;
    status.numSolve_ += phase == SOLVE ? 1 : 0;
  }

  static void fallBackTo(Status& status, EPhase phase) {
    if (status.last_phase_ > phase) status.last_phase_ = phase;
  }

  static void clearCountsAfter(Status& status, EPhase phase) {
    if (phase < PREORDERING) status.numPreOrder_ = 0;
    if (phase < SYMBFACT) status.numSymbolicFact_ = 0;
    if (phase < NUMFACT) status.numNumericFact_ = 0;
    if (phase < SOLVE) status.numSolve_ = 0;
  }

  static void setFactorEntries(Status& status, std::size_t entries) { status.lu_nnz_ = entries; }
};

namespace Trigon::adapters {

using StatusWriter = ::Amesos2::SolverCore<StatusKey, void, void>;

}  // namespace Trigon::adapters
