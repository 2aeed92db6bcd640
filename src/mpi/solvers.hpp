// The core's solvers for a matrix that lies across MPI ranks. All calls but the accessors are collective.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "Trigon/core/conjugate_gradient.hpp"
#include "mpi/distribution.hpp"

namespace Trigon::mpi {

/// A solver's options, with the defaults for where an outer iteration, or whoever reads a status, judges the answer.
std::vector<core::OptionSpec> judgedByCaller(const core::SolverInfo& solver);
/// The options of ConjugateGradient with one of core::cgPreconditioners().
std::vector<core::OptionSpec> cgOptions(const std::string& preconditioner);

/// A direct solver has the whole matrix on one rank, and may spread its factor over all. A preconditioner factors each
/// rank's own block, and its coarse level spans them all.
template <class Scalar>
class Factorization {
 public:
  /// Analyzes the pattern. `options` are resolved. With a cache, each working rank looks there first.
  Factorization(const core::SolverInfo& solver, const core::Options& options, MatrixSource<Scalar>& source,
                core::AnalysisCache* cache = nullptr);

  void factor(MatrixSource<Scalar>& source, const FetchNearNullSpace<Scalar>& nearNullSpace = {});
  /// x = alpha op(M)^-1 b + beta x, after factor() has succeeded. Returns what the core's solve does. Every rank calls
  /// `meanwhile`, as the core does.
  bool solve(const FetchOperands<Scalar>& fetch, core::Mode mode, Scalar alpha, Scalar beta,
             const std::function<void()>& meanwhile = {});

  // What else the core's factorization gives.

  using Core = core::Factorization<Scalar>;
  /// For nullSpace and inverseDiagonal, into the operands' x.
  void fill(void (Core::*call)(core::DenseView<Scalar>), const FetchOperands<Scalar>& fetch);
  /// For the half solves, condense and expand.
  void apply(void (Core::*call)(core::DenseView<const Scalar>, core::DenseView<Scalar>),
             const FetchOperands<Scalar>& fetch);
  core::LogDeterminant logDeterminant();
  /// By columns, on every rank.
  std::vector<Scalar> schurComplement();
  /// For this rank's rows.
  std::vector<Scalar> inverseEntries();
  /// On the root, with positions for rows. The other ranks get nothing.
  core::SparseFactors<Scalar> sparseFactors();

  const Summary& summary() const { return summary_; }

 private:
  void summarize();

  const bool coarseLevel_;
  const int schurRows_;
  Distribution<Scalar> distribution_;
  core::Halo<Scalar> halo_;  ///< if a coarse level spans several ranks
  std::optional<core::Factorization<Scalar>> local_;
  Summary summary_;
};

template <class Scalar>
class ConjugateGradient {
 public:
  /// `options` are those of cgOptions(), resolved.
  ConjugateGradient(std::string preconditioner, core::Options options);

  /// Keeps its plans while the pattern stays the same.
  void setMatrix(MatrixSource<Scalar>& source, const FetchNearNullSpace<Scalar>& nearNullSpace = {});
  /// After setMatrix() has succeeded.
  std::vector<core::CgResult> solve(const FetchOperands<Scalar>& fetch, const core::CgControl& control);
  /// Whether this is the one rank that speaks for those that iterate.
  bool leads() const { return distribution_->comm().rank() == distribution_->root(); }

  const Summary& summary() const { return summary_; }

 private:
  void load(MatrixSource<Scalar>& source, const FetchNearNullSpace<Scalar>& nearNullSpace);
  void summarize();

  std::string preconditioner_;
  core::Options options_;
  std::optional<Distribution<Scalar>> distribution_;
  core::Halo<Scalar> halo_;
  std::optional<core::ConjugateGradient<Scalar>> local_;
  Summary summary_;
};

}  // namespace Trigon::mpi
