// Brings the application's matrix and vectors to the ranks that work on them, and the outcome back to all.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "Trigon/core/factorization.hpp"
#include "mpi/exchange.hpp"
#include "mpi/gathered_matrix.hpp"
#include "mpi/near_null_space.hpp"
#include "mpi/ranks.hpp"
#include "mpi/split_checks.hpp"

namespace Trigon::mpi {

template <class Scalar>
struct Operands {
  core::DenseView<const Scalar> b;
  core::DenseView<Scalar> x;
};

/// Gives this rank's part of the vectors: in host memory if asked to, and otherwise where they live.
template <class Scalar>
using FetchOperands = std::function<Operands<Scalar>(core::Memory wanted)>;

/// What ran on all ranks together.
struct Summary {
  core::Statistics statistics;
  std::string description;
};

enum class Scope {
  wholeMatrix,  ///< one rank works on all of it
  ownBlock      ///< each rank works on its own rows
};

/// Calls that are not const accessors are collective, and a failure on one rank is thrown on all.
template <class Scalar>
class Distribution {
 public:
  Distribution(MatrixSource<Scalar>& source, Scope scope, const core::Options& options);

  const Communicator& comm() const { return layout_->comm; }
  Scope scope() const { return scope_; }
  /// The rank with the most rows. It always works.
  int root() const { return root_; }
  bool works() const { return severalWork() || comm().rank() == root_; }
  bool severalWork() const { return severalOwners_ && !gathered_; }
  SplitMatrix<Scalar>& split() { return *split_; }
  /// The source's GPU, or else this rank's turn among the node's.
  core::Placement placement() const;
  /// Whether withMatrix() gives a copy, whose pattern then never changes.
  bool copies() const { return gathered_ || split_; }
  /// Gives the copy's values a place from now on, and nobody reads its pattern any more. This is not collective.
  void copyValuesTo(Scalar* buffer) {
    buffer_ = buffer;
    if (gathered_) gathered_->forgetPattern();
  }
  /// Lets the ranks that do not work help the root in all calls from now on.
  void enlistRanks() { ranks_ = std::make_unique<Ranks>(comm(), root_, placement()); }

  /// Gives each working rank its square matrix. Without `values` only the pattern is meaningful.
  /// Throws PatternChanged if the source no longer has the maps and the pattern that it had at construction.
  void withMatrix(MatrixSource<Scalar>& source, bool values,
                  const std::function<void(const core::CsrView<Scalar>&)>& work);

  struct Access {
    bool transposed = false;  ///< b lies on the domain and x on the range
    bool readsX = false;
    bool collectiveWork = false;  ///< so no rank may start it unless all do
    bool withoutB = false;        ///< b has the shape of x, and is not read
  };
  /// Gives each working rank its rows of the vectors. If every rank has them already and the work is not collective,
  /// as in a preconditioner's apply, nothing at all is communicated. The other ranks call `idle`, if given.
  void withVectors(const FetchOperands<Scalar>& fetch, Access access,
                   const std::function<void(const Operands<Scalar>&)>& work, const std::function<void()>& idle = {});

  /// Runs a step on the working ranks.
  void work(const std::function<void()>& step) {
    layout_->together(origin(), [&] { workOrHelp(step); });
  }
  /// From one value for each entry of the whole matrix on the root, to those of this rank's own entries.
  std::vector<Scalar> dealValues(std::vector<Scalar> whole) {
    return gathered_ ? gathered_->deal(whole.data()) : std::move(whole);
  }

  /// This rank's part, for the matrix that withMatrix() gives it. Throws PatternChanged for other maps.
  NearNullSpace<Scalar> nearNullSpace(MatrixSource<Scalar>& source, const FetchNearNullSpace<Scalar>& fetch) const;

  /// Adds up the working ranks' figures.
  Summary summarize(Summary own) const;

 private:
  void requireSame(const Layout& current) const;
  void workOrHelp(const std::function<void()>& work);
  /// The position of row 0 of the matrix that this rank works on.
  std::int64_t origin() const { return gathered_ ? 0 : layout_->first(); }

  std::shared_ptr<const Layout> layout_;
  core::Placement placement_;
  Scope scope_;
  int root_ = 0;
  bool severalOwners_ = false;
  int workingRows_ = 0;

  // With neither of these, the source's rows are handed over as they are.
  std::optional<GatheredMatrix<Scalar>> gathered_;
  std::optional<SplitMatrix<Scalar>> split_;
  std::optional<SplitChecks<Scalar>> checks_;
  std::unique_ptr<Ranks> ranks_;
  HostPattern local_;
  Scalar* buffer_ = nullptr;
  std::vector<Scalar> ownBuffer_;

  std::optional<Exchange<Scalar>> domain_;  ///< if the vectors have to move
  std::optional<Exchange<Scalar>> range_;   ///< if it differs from that
  std::vector<std::int64_t> shares_;        ///< where they go then
  std::vector<Scalar> b_, x_;
};

}  // namespace Trigon::mpi
