#include <utility>

#include "mpi/gathering.hpp"
#include "mpi/instantiate.hpp"
#include "mpi/solvers.hpp"

namespace Trigon::mpi {

std::vector<core::OptionSpec> cgOptions(const std::string& preconditioner) {
  std::vector<core::OptionSpec> table;
  for (const core::SolverInfo& info : core::cgPreconditioners()) {
    if (info.name == preconditioner) table = info.options;
  }
  table.push_back(gatherOption());
  return table;
}

template <class Scalar>
ConjugateGradient<Scalar>::ConjugateGradient(std::string preconditioner, core::Options options)
    : preconditioner_(std::move(preconditioner)), options_(std::move(options)) {}

template <class Scalar>
void ConjugateGradient<Scalar>::setMatrix(MatrixSource<Scalar>& source,
                                          const FetchNearNullSpace<Scalar>& nearNullSpace) {
  if (distribution_) {
    try {
      return load(source, nearNullSpace);
    } catch (const PatternChanged&) {
      local_.reset();
    }
  }
  const bool gather = shouldGather(source.layout()->comm, options_, source.placement(),
                                   [&] { return source.rows(core::Memory::device).pattern; });
  distribution_.emplace(source, gather ? Scope::wholeMatrix : Scope::ownBlock, options_);
  try {
    if (distribution_->severalWork()) halo_ = distribution_->split().halo();
  } catch (const Error&) {
    distribution_.reset();
    throw;
  }
  load(source, nearNullSpace);
}

template <class Scalar>
void ConjugateGradient<Scalar>::load(MatrixSource<Scalar>& source, const FetchNearNullSpace<Scalar>& nearNullSpace) {
  const NearNullSpace<Scalar> given = distribution_->nearNullSpace(source, nearNullSpace);
  distribution_->withMatrix(source, true, [&](const core::CsrView<Scalar>& matrix) {
    if (!local_) {
      core::Options own = options_;
      own.erase(gatherOption().name);
      local_.emplace(preconditioner_, own, distribution_->placement());
    }
    if (distribution_->severalWork()) {
      local_->setMatrix(matrix, distribution_->split().coupling().view(), halo_, given.view());
    } else {
      local_->setMatrix(matrix, given.view());
    }
  });
  summarize();
}

template <class Scalar>
void ConjugateGradient<Scalar>::summarize() {
  summary_ = distribution_->summarize(local_ ? Summary{local_->statistics(), local_->describe()} : Summary{});
}

template <class Scalar>
std::vector<core::CgResult> ConjugateGradient<Scalar>::solve(const FetchOperands<Scalar>& fetch,
                                                             const core::CgControl& control) {
  std::vector<core::CgResult> results;
  distribution_->withVectors(fetch, {false, true, true},
                             [&](const Operands<Scalar>& own) { results = local_->solve(own.b, own.x, control); });
  if (!distribution_->severalWork()) {
    std::size_t columns = results.size();
    distribution_->comm().broadcast(distribution_->root(), columns);
    results.resize(columns);
    for (core::CgResult& result : results) distribution_->comm().broadcast(distribution_->root(), result);
  }
  // The solve may have added the coarse level, or moved to the GPU.
  const core::Statistics& before = summary_.statistics;
  bool changed =
      leads() && (local_->statistics().coarseRows != before.coarseRows || local_->statistics().device != before.device);
  distribution_->comm().broadcast(distribution_->root(), changed);
  if (changed) summarize();
  return results;
}

TRIGON_INSTANTIATE_CLASS(ConjugateGradient);

}  // namespace Trigon::mpi
