#include "mpi/distribution.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "Trigon/core/gpu_identity.hpp"
#include "mpi/instantiate.hpp"

namespace Trigon::mpi {
namespace {

using core::Memory;

[[noreturn]] void failOnNewPattern() {
  Failure{Failure::Kind::patternChanged, "The matrix's pattern or maps differ from those analyzed. Analyze it again."}
      .raise();
}

template <class Scalar>
void checkShape(const Operands<Scalar>& operands, int bRows, int xRows) {
  using std::to_string;
  const auto& [b, x] = operands;
  if (b.columns != x.columns) {
    throw InvalidArgument("The right-hand side has " + to_string(b.columns) + " columns, but the solution has " +
                          to_string(x.columns) + ".");
  }
  if (b.rows != bRows || x.rows != xRows) {
    throw InvalidArgument("The right-hand side and the solution have " + to_string(b.rows) + " and " +
                          to_string(x.rows) + " rows on a rank where the matrix needs " + to_string(bRows) + " and " +
                          to_string(xRows) + ".");
  }
}

}  // namespace

template <class Scalar>
Distribution<Scalar>::Distribution(MatrixSource<Scalar>& source, Scope scope, const core::Options& options)
    : layout_(source.layout()), placement_(source.placement()), scope_(scope) {
  const Layout& layout = *layout_;
  const auto rowsOf = [&](int rank) { return layout.starts[rank + 1] - layout.starts[rank]; };
  for (int rank = 1; rank < comm().size(); ++rank) {
    if (rowsOf(rank) > rowsOf(root_)) root_ = rank;
  }
  const std::int64_t allRows = layout.starts.back();
  severalOwners_ = rowsOf(root_) < allRows;
  const bool gather = severalOwners_ && scope == Scope::wholeMatrix;
  if (gather && allRows > std::numeric_limits<int>::max()) {
    throw InvalidArgument("A solver on one rank takes fewer than 2^31 rows, and the matrix has " +
                          std::to_string(allRows) + ".");
  }

  std::vector<std::int64_t> shares = layout.starts;
  if (severalOwners_ || comm().any(!(layout.columns == layout.own()))) {
    comm().together([&] { local_ = HostPattern(source.rows(Memory::host).pattern); });
    if (gather) {
      gathered_.emplace(layout, local_, root_);
      for (int rank = 0; rank <= comm().size(); ++rank) shares[rank] = rank <= root_ ? 0 : allRows;
    } else {
      split_.emplace(layout_, local_, severalOwners_ && core::isSetTo(options, "One triangle", true));
      if (severalOwners_) checks_.emplace(layout_, *split_);
    }
  }
  workingRows_ = static_cast<int>(shares[comm().rank() + 1] - shares[comm().rank()]);
  if (gather || comm().any(!(layout.domain == layout.own() && layout.range == layout.own()))) {
    shares_ = shares;
    domain_.emplace(comm(), shares, layout.domain);
    if (comm().any(!(layout.range == layout.domain))) range_.emplace(comm(), shares, layout.range);
  }
}

template <class Scalar>
core::Placement Distribution<Scalar>::placement() const {
  core::Placement placement = placement_;
  placement.turn = core::rankOnNode();
  if (domain_) placement.deviceVectors = false;
  placement.ranks = ranks_.get();
  return placement;
}

template <class Scalar>
void Distribution<Scalar>::workOrHelp(const std::function<void()>& work) {
  if (ranks_) return works() ? ranks_->lead(work) : ranks_->help();
  if (works()) work();
}

template <class Scalar>
void Distribution<Scalar>::requireSame(const Layout& current) const {
  if (&current != layout_.get() && !(current == *layout_)) failOnNewPattern();
}

template <class Scalar>
NearNullSpace<Scalar> Distribution<Scalar>::nearNullSpace(MatrixSource<Scalar>& source,
                                                          const FetchNearNullSpace<Scalar>& fetch) const {
  const std::shared_ptr<const Layout> current = source.layout();
  current->comm.together([&] { requireSame(*current); });
  return bring(fetch, *current, shares_);
}

template <class Scalar>
void Distribution<Scalar>::withMatrix(MatrixSource<Scalar>& source, bool values,
                                      const std::function<void(const core::CsrView<Scalar>&)>& work) {
  std::shared_ptr<const Layout> current = source.layout();
  const HostPattern* copy = gathered_ ? &gathered_->pattern() : split_ ? &split_->block() : nullptr;
  core::CsrView<Scalar> matrix;
  current->comm.together([&] {
    requireSame(*current);
    matrix = source.rows(copies() ? Memory::host : Memory::device);
    if (!copies()) return;
    if (!local_.equals(matrix.pattern)) failOnNewPattern();
    if (values && buffer_ == nullptr) ownBuffer_.resize(copy->entries());
  });
  layout_ = std::move(current);

  if (copies()) {
    Scalar* target = buffer_ != nullptr ? buffer_ : ownBuffer_.data();
    if (values) gathered_ ? gathered_->load(matrix.values, target) : split_->load(matrix.values, target);
    if (values && checks_) checks_->run(*split_, target);
    matrix = {copy->view(), target};
    matrix.pattern.part = severalWork();
  }
  this->work([&] { work(matrix); });
}

template <class Scalar>
void Distribution<Scalar>::withVectors(const FetchOperands<Scalar>& fetch, Access access,
                                       const std::function<void(const Operands<Scalar>&)>& work,
                                       const std::function<void()>& idle) {
  const auto workOn = [&](const Operands<Scalar>& operands) {
    workOrHelp([&] { work(operands); });
    if (!works() && idle) idle();
  };
  const bool moved = domain_.has_value();
  Operands<Scalar> given;
  const auto prepare = [&] {
    given = fetch(moved ? Memory::host : Memory::device);
    const int domainRows = layout_->domain.size();
    const int rangeRows = layout_->range.size();
    checkShape(given, access.transposed || access.withoutB ? domainRows : rangeRows,
               access.transposed ? rangeRows : domainRows);
    if (!moved) return;
    b_.resize(static_cast<std::size_t>(workingRows_) * given.b.columns);
    x_.resize(b_.size());
  };
  if (!moved && !access.collectiveWork && scope_ == Scope::ownBlock) {
    prepare();
    return workOn(given);
  }

  comm().together(prepare);
  const int columns = given.b.columns;
  if (comm().size() > 1) {
    std::array<double, 2> extremes{1.0 * columns, -1.0 * columns};
    comm().max(extremes.data(), extremes.size());
    if (extremes[0] != -extremes[1]) throw InvalidArgument("The ranks have different numbers of right-hand sides.");
  }
  const Operands<Scalar> own =
      moved ? Operands<Scalar>{{b_.data(), workingRows_, columns}, {x_.data(), workingRows_, columns}} : given;
  std::optional<Exchange<Scalar>>& bPlan = range_ && !access.transposed ? range_ : domain_;
  std::optional<Exchange<Scalar>>& xPlan = range_ && access.transposed ? range_ : domain_;
  for (std::int64_t j = 0; moved && j < columns; ++j) {
    if (!access.withoutB) bPlan->push(given.b.data + j * given.b.stride, b_.data() + j * workingRows_);
    if (access.readsX) xPlan->push(given.x.data + j * given.x.stride, x_.data() + j * workingRows_);
  }
  layout_->together(origin(), [&] { workOn(own); });
  for (std::int64_t j = 0; moved && j < columns; ++j) {
    xPlan->pull(x_.data() + j * workingRows_, given.x.data + j * given.x.stride);
  }
}

template <class Scalar>
Summary Distribution<Scalar>::summarize(Summary own) const {
  if (comm().size() == 1) return own;
  core::Statistics& s = own.statistics;
  std::array<double, 5> sums{1.0 * s.rows, static_cast<double>(s.entries), static_cast<double>(s.factorEntries),
                             s.factorFlops, 1.0 * s.rank};
  std::array<double, 4> maxima{static_cast<double>(s.peakBytes), s.shift, 1.0 * s.refinementSteps, s.conditionEstimate};
  comm().sum(sums.data(), sums.size());
  comm().max(maxima.data(), maxima.size());
  s.rows = static_cast<int>(std::min<double>(sums[0], std::numeric_limits<int>::max()));
  s.entries = static_cast<std::int64_t>(sums[1]);
  s.factorEntries = static_cast<std::int64_t>(sums[2]);
  s.factorFlops = sums[3];
  s.peakBytes = static_cast<std::int64_t>(maxima[0]);
  s.shift = maxima[1];
  s.refinementSteps = static_cast<int>(maxima[2]);
  s.conditionEstimate = maxima[3];
  s.rank = static_cast<int>(sums[4]);
  comm().broadcast(root_, s.device);
  comm().broadcast(root_, s.inertia);
  comm().broadcast(root_, s.plans);
  comm().broadcast(root_, s.coarseRows);
  comm().broadcast(root_, s.ranks);
  comm().broadcast(root_, s.streamedBytes);
  comm().broadcast(root_, s.singleFactor);
  for (std::string* text : {&s.solver, &s.ordering, &s.method, &own.description}) comm().broadcast(root_, *text);
  if (s.ranks > 1) return own;
  own.description += (severalWork() ? " (the block of rank " : " (on rank ") + std::to_string(root_) + " of " +
                     std::to_string(comm().size()) + ")";
  return own;
}

TRIGON_INSTANTIATE_CLASS(Distribution);

}  // namespace Trigon::mpi
