#include "mpi/instantiate.hpp"
#include "mpi/solvers.hpp"

namespace Trigon::mpi {

template <class Scalar>
Factorization<Scalar>::Factorization(const core::SolverInfo& solver, const core::Options& options,
                                     MatrixSource<Scalar>& source)
    : distribution_(source, solver.kind == core::SolverInfo::Kind::direct ? Scope::wholeMatrix : Scope::ownBlock,
                    options) {
  distribution_.withMatrix(source, false, [&](const core::CsrView<Scalar>& matrix) {
    local_.emplace(solver.name, options, distribution_.placement()).analyze(matrix.pattern);
    if (distribution_.copies()) distribution_.copyValuesTo(local_->valueBuffer());
  });
  summarize();
}

template <class Scalar>
void Factorization<Scalar>::factor(MatrixSource<Scalar>& source) {
  distribution_.withMatrix(source, true, [&](const core::CsrView<Scalar>& matrix) {
    distribution_.copies() ? local_->refactor(matrix.values) : local_->factor(matrix);
  });
  summarize();
}

template <class Scalar>
void Factorization<Scalar>::solve(const FetchOperands<Scalar>& fetch, core::Mode mode, Scalar alpha, Scalar beta) {
  distribution_.withVectors(fetch, {mode != core::Mode::plain, beta != Scalar(0)},
                            [&](const Operands<Scalar>& own) { local_->solve(own.b, own.x, mode, alpha, beta); });
}

template <class Scalar>
void Factorization<Scalar>::summarize() {
  summary_ = distribution_.summarize(local_ ? Summary{local_->statistics(), local_->describe()} : Summary{});
}

TRIGON_INSTANTIATE_CLASS(Factorization);

}  // namespace Trigon::mpi
