#include <array>

#include "mpi/instantiate.hpp"
#include "mpi/solvers.hpp"

namespace Trigon::mpi {

std::vector<core::OptionSpec> judgedByCaller(const core::SolverInfo& solver) {
  std::vector<core::OptionSpec> table = solver.options;
  for (core::OptionSpec& spec : table) {
    if (spec.name == core::nullPivotsKey) spec.defaultValue = std::string("fix");
    if (spec.name == core::inaccurateSolvesKey) spec.defaultValue = std::string("report");
  }
  return table;
}

template <class Scalar>
Factorization<Scalar>::Factorization(const core::SolverInfo& solver, const core::Options& options,
                                     MatrixSource<Scalar>& source, core::AnalysisCache* cache)
    : coarseLevel_(solver.coarseLevel),
      schurRows_(options.count(core::schurRowsKey) > 0
                     ? static_cast<int>(std::get<std::vector<int>>(options.at(core::schurRowsKey)).size())
                     : 0),
      distribution_(source, solver.kind == core::SolverInfo::Kind::direct ? Scope::wholeMatrix : Scope::ownBlock,
                    options) {
  if (options.count(core::gatherKey) > 0 && !core::isSetTo(options, core::gatherKey, std::string("always")) &&
      distribution_.comm().size() > 1)
    distribution_.enlistRanks();
  distribution_.withMatrix(source, false, [&](const core::CsrView<Scalar>& matrix) {
    const core::Placement placement = distribution_.placement();
    if (cache != nullptr) {
      local_.emplace(cache->get(solver.name, matrix.pattern, options, placement), placement);
    } else {
      local_.emplace(solver.name, options, placement).analyze(matrix.pattern);
    }
    if (distribution_.copies()) distribution_.copyValuesTo(local_->valueBuffer());
  });
  if (coarseLevel_ && distribution_.severalWork()) halo_ = distribution_.split().halo();
  summarize();
}

template <class Scalar>
void Factorization<Scalar>::factor(MatrixSource<Scalar>& source, const FetchNearNullSpace<Scalar>& nearNullSpace) {
  const NearNullSpace<Scalar> own =
      coarseLevel_ ? distribution_.nearNullSpace(source, nearNullSpace) : NearNullSpace<Scalar>();
  distribution_.withMatrix(source, true, [&](const core::CsrView<Scalar>& matrix) {
    distribution_.copies() ? local_->refactor(matrix.values, core::Memory::host, own.view())
                           : local_->factor(matrix, own.view());
  });
  if (halo_.sum)
    distribution_.comm().together([&] { local_->connect(distribution_.split().coupling().view(), halo_); });
  summarize();
}

template <class Scalar>
bool Factorization<Scalar>::solve(const FetchOperands<Scalar>& fetch, core::Mode mode, Scalar alpha, Scalar beta,
                                  const std::function<void()>& meanwhile) {
  bool solved = true;
  distribution_.withVectors(
      fetch, {mode != core::Mode::plain, beta != Scalar(0), static_cast<bool>(halo_.sum)},
      [&](const Operands<Scalar>& own) { solved = local_->solve(own.b, own.x, mode, alpha, beta, meanwhile); },
      meanwhile);
  if (distribution_.scope() != Scope::wholeMatrix) return solved;
  // A solve may have moved the factor to the GPU, or to full precision.
  const core::Statistics& before = summary_.statistics;
  std::array<bool, 2> solvedAndMoved{solved, local_ && (local_->statistics().device != before.device ||
                                                        local_->statistics().singleFactor != before.singleFactor)};
  distribution_.comm().broadcast(distribution_.root(), solvedAndMoved);
  if (solvedAndMoved[1]) summarize();
  return solvedAndMoved[0];
}

// Each of these may have factored again, which the summary then shows.

template <class Scalar>
void Factorization<Scalar>::fill(void (Core::*call)(core::DenseView<Scalar>), const FetchOperands<Scalar>& fetch) {
  typename Distribution<Scalar>::Access access;
  access.collectiveWork = access.withoutB = true;
  distribution_.withVectors(fetch, access, [&](const Operands<Scalar>& own) { (*local_.*call)(own.x); });
  summarize();
}

template <class Scalar>
void Factorization<Scalar>::apply(void (Core::*call)(core::DenseView<const Scalar>, core::DenseView<Scalar>),
                                  const FetchOperands<Scalar>& fetch) {
  distribution_.withVectors(fetch, {false, call == &Core::expand, true},
                            [&](const Operands<Scalar>& own) { (*local_.*call)(own.b, own.x); });
  summarize();
}

template <class Scalar>
core::LogDeterminant Factorization<Scalar>::logDeterminant() {
  core::LogDeterminant result;
  distribution_.work([&] { result = local_->logDeterminant(); });
  distribution_.comm().broadcast(distribution_.root(), result);
  summarize();
  return result;
}

template <class Scalar>
std::vector<Scalar> Factorization<Scalar>::schurComplement() {
  std::vector<Scalar> result;
  distribution_.comm().together([&] { result.resize(static_cast<std::size_t>(schurRows_) * schurRows_); });
  distribution_.work([&] { local_->schurComplement({result.data(), schurRows_, schurRows_}); });
  distribution_.comm().broadcastBytes(distribution_.root(), result.data(), result.size() * sizeof(Scalar));
  summarize();
  return result;
}

template <class Scalar>
std::vector<Scalar> Factorization<Scalar>::inverseEntries() {
  std::vector<Scalar> whole;
  distribution_.work([&] {
    whole.resize(local_->statistics().entries);
    local_->inverseEntries(whole.data());
  });
  summarize();
  return distribution_.dealValues(std::move(whole));
}

template <class Scalar>
core::SparseFactors<Scalar> Factorization<Scalar>::sparseFactors() {
  core::SparseFactors<Scalar> result;
  distribution_.work([&] { result = local_->sparseFactors(); });
  summarize();
  return result;
}

template <class Scalar>
void Factorization<Scalar>::summarize() {
  summary_ = distribution_.summarize(local_ ? Summary{local_->statistics(), local_->describe()} : Summary{});
}

TRIGON_INSTANTIATE_CLASS(Factorization);

}  // namespace Trigon::mpi
