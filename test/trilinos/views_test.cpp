#include "Trigon/Views.hpp"

#include "Trigon/core/algebra.hpp"
#include "support.hpp"

namespace Trigon::test {
namespace {

TEUCHOS_UNIT_TEST_TEMPLATE_1_DECL(Views, BuildingBlocksWorkOnKokkosDataInPlace, Scalar) {
  const auto self = Tpetra::getDefaultComm()->split(Tpetra::getDefaultComm()->getRank(), 0);
  const Example<Scalar> example(tridiagonal<Scalar>(600), Spread::even, self);
  const auto x = example.unknowns(3);
  const auto b = example.rhs(3);
  createInverse(example.a, "Trigon_Cholesky", onDevice())->apply(*b, *x);
  const auto xView = x->getLocalViewDevice(Tpetra::Access::ReadOnly);
  const auto bView = b->getLocalViewDevice(Tpetra::Access::ReadWrite);
  const auto middle = Kokkos::subview(bView, Kokkos::make_pair(10, 19), 1);

  core::Algebra<Scalar> algebra(placementOf(tpetra::Map::execution_space()));
  const std::int64_t staged = core::bytesStaged();
  algebra.multiply(-1, csrView(example.a->getLocalMatrixDevice()), denseView(xView), 1, denseView(bView));
  TEST_SMALL(algebra.norm(denseView(bView).readOnly()), 35 * tolerance<Scalar>);
  algebra.addConstant(2, denseView(middle));
  TEST_SMALL(std::abs(algebra.norm(denseView(bView).readOnly()) - 6), 35 * tolerance<Scalar>);
  // Only the totals of the two norms come back, and no column does.
  TEST_COMPARE(core::bytesStaged() - staged, <, 600 * 4);
  TEST_THROW(denseView(Kokkos::subview(bView, 0, Kokkos::ALL)), InvalidArgument);
}

#define INSTANTIATE(Scalar) TEUCHOS_UNIT_TEST_TEMPLATE_1_INSTANT(Views, BuildingBlocksWorkOnKokkosDataInPlace, Scalar)
TRIGON_FOR_TPETRA_SCALARS(INSTANTIATE)

}  // namespace
}  // namespace Trigon::test
