#include "trilinos/named_solver.hpp"

#include <utility>

#include "Trigon/core/fingerprint.hpp"
#include "mpi/instantiate.hpp"

namespace Trigon::adapters {
namespace {

template <class Scalar>
std::uint64_t fingerprintOf(MatrixSource<Scalar>& source) {
  const core::CsrView<Scalar> a = source.rows(core::Memory::device);
  return core::fingerprint(a.pattern, a.values, sizeof(Scalar), source.placement());
}

}  // namespace

template <class Scalar>
NamedSolver<Scalar>::NamedSolver(std::string name, OptionTable table, OtherKeys otherKeys)
    : name_(std::move(name)),
      table_(std::move(table)),
      otherKeys_(otherKeys),
      resolved_(core::resolveOptions(name_, table_, {})),
      factorStep_(name_, "factor"),
      solveStep_(name_, "solve") {}

template <class Scalar>
void NamedSolver<Scalar>::setParameters(const Teuchos::ParameterList& list) {
  given_ = readParameters(list, name_, table_, otherKeys_, given_);
  resolved_ = core::resolveOptions(name_, table_, given_);
}

template <class Scalar>
void NamedSolver<Scalar>::follow(MatrixSource<Scalar>& source) {
  std::shared_ptr<const mpi::Layout> layout = source.layout();
  std::uint64_t print = 0;
  layout->comm.together([&] { print = fingerprintOf(source); });
  if (!layout->comm.any(!fits(source) || print != followedPrint_)) return;
  refresh(source);
  followedLayout_ = std::move(layout);
  followedPrint_ = print;
}

template <class Scalar>
bool NamedSolver<Scalar>::hasSameEntries(MatrixSource<Scalar>& source) const {
  return fingerprintOf(source) == followedPrint_;
}

TRIGON_INSTANTIATE_CLASS(NamedSolver);

}  // namespace Trigon::adapters
