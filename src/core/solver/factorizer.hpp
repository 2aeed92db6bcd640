// Factors a matrix in the cheapest of a method's forms that its values allow.
#pragma once

#include <memory>
#include <optional>

#include "direct/safeguards/safeguards.hpp"
#include "solver/analyzed_pattern.hpp"
#include "solver/schur.hpp"

namespace Trigon::core {

template <class T>
class SingleFactor;

/// It holds the numbers of one form at a time. All arguments must outlive it.
template <class T>
class Factorizer {
 public:
  Factorizer(const Executor& executor, const AnalyzedPattern& analysis, const InputPattern& input,
             Statistics& statistics);

  /// The first arguments are those of Matrix::load().
  void factor(const void* values, Memory memory, const PatternView* pattern, const NearNullSpace<T>& nearNullSpace);
  /// As Ties::connect(), but collective. It does nothing without a coarse level.
  void connect(const PatternView& coupling, const void* values, Halo<T> halo);
  bool collective() const { return ties_.distributed(); }
  /// As Safeguards::solve().
  bool solve(DenseView<const T> b, DenseView<T> x, bool adjoint);
  /// Whether solve() may throw.
  bool checksSolves() const { return single_ || owesFactor_ || (safeguards_ && safeguards_->checksSolves()); }
  /// What the factor itself has to be good for, without a solve's refinement.
  enum class Use { elimination, diagonal, pattern, triangles };
  /// Factors again, if this one is not.
  void makeFitFor(Use use);
  const Statistics& statistics() const { return statistics_; }
  /// Null without Schur rows.
  const SchurParts<T>* schur() const { return schur_ ? &*schur_ : nullptr; }
  Engine<T>& engine() { return *numbers_->engine; }
  const PreparedMatrix<T>& prepared() const { return numbers_->matrix; }
  /// Null for a preconditioner, without rows, or with a factor in single precision.
  Safeguards<T>* safeguards() { return safeguards_.get(); }
  /// Empty if it is the analysis's.
  std::vector<int> ownPermutation() const;

 private:
  const Method& method() const { return analysis_.choice.method; }
  /// Those worth trying on the present values. The last one is there to name the fault, if need be.
  std::vector<Form> candidates() const;
  void use(Form form);
  void factorFirstOf(const std::vector<Form>& forms);
  /// From now on, whatever was asked for.
  void factorInFull();

  const AnalyzedPattern& analysis_;
  Statistics& statistics_;
  const bool direct_;
  std::optional<SchurParts<T>> schur_;
  Matrix<T> given_;  ///< or its interior
  std::optional<Numbers<T>> numbers_;
  std::unique_ptr<Safeguards<T>> safeguards_;
  std::shared_ptr<SingleFactor<T>> single_;  ///< in place of those two
  Array<T> keptB_;
  bool owesFactor_ = false;  ///< it may have failed in the middle of another call
  Ties<T> ties_;
  std::optional<CoarseLevel<T>> coarse_;
};

}  // namespace Trigon::core
