// A KokkosSparse::CrsMatrix, and the views that go with it, as the solvers take them. It involves no other rank.
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <Teuchos_DefaultSerialComm.hpp>
#include <memory>
#include <utility>

#include "Trigon/Views.hpp"
#include "mpi/distribution.hpp"

namespace Trigon::adapters {

template <class Matrix, class Scalar = CoreScalar<typename Matrix::non_const_value_type>>
class KokkosSystem final : public mpi::MatrixSource<Scalar> {
 public:
  explicit KokkosSystem(Teuchos::RCP<const Matrix> a) : a_(std::move(a)) {
    if (a_.is_null()) throw InvalidArgument("The matrix is null.");
  }

  Teuchos::RCP<const Teuchos::Comm<int>> comm() const { return Teuchos::rcp(new Teuchos::SerialComm<int>); }
  bool isSquare() const { return a_->numRows() == a_->numCols(); }

  std::shared_ptr<const mpi::Layout> layout() override {
    if (!isSquare()) throw InvalidArgument("The matrix is not square.");
    const mpi::Positions all(0, a_->numRows());
    return std::make_shared<mpi::Layout>(mpi::Layout{{}, {0, all.size()}, all, all, all, [](int row) { return row; }});
  }

  // With this layout nothing is moved, so nothing is ever wanted on the host.
  core::CsrView<Scalar> rows(core::Memory /*wanted*/) override { return csrView(*a_); }

  core::Placement placement() const override { return placementOf(typename Matrix::execution_space()); }

  template <class View, class Solve>
  void withOperands(const View& b, View& x, core::Mode /*mode*/, Solve solve) const {
    solve([&](core::Memory /*wanted*/) { return mpi::Operands<Scalar>{denseView(b).readOnly(), denseView(x)}; });
  }

  template <class View, class Work>
  void withSolution(View& x, Work work) const {
    withOperands(x, x, core::Mode::plain, work);
  }

 private:
  Teuchos::RCP<const Matrix> a_;
};

}  // namespace Trigon::adapters
