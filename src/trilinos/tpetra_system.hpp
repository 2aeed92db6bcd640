// A Tpetra matrix, and the vectors that go with it, as the solvers take them.
#pragma once

#include <Ifpack2_LocalFilter_decl.hpp>
#include <Tpetra_BlockCrsMatrix.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <memory>
#include <utility>

#include "mpi/distribution.hpp"
#include "trilinos/tpetra_layout.hpp"
#include "trilinos/tpetra_vectors.hpp"

namespace Trigon::adapters {

/// Whether vectors must have the matrix's maps. Ifpack2 hands its inner solvers vectors that have only their lengths.
enum class VectorMaps { check, ignore };

template <class Scalar, class LO, class GO, class Node>
class TpetraSystem final : public mpi::MatrixSource<Scalar> {
 public:
  using Matrix = Tpetra::RowMatrix<Scalar, LO, GO, Node>;
  using Vectors = Tpetra::MultiVector<Scalar, LO, GO, Node>;

  explicit TpetraSystem(Teuchos::RCP<const Matrix> a, VectorMaps vectorMaps = VectorMaps::check)
      : a_(std::move(a)),
        checksMaps_(vectorMaps == VectorMaps::check && dynamic_cast<const Crs*>(a_.get()) != nullptr) {
    if (a_.is_null()) throw InvalidArgument("The matrix is null.");
  }

  /// For the interfaces that hand over an operator.
  static Teuchos::RCP<const Matrix> matrixOf(const Teuchos::RCP<const Tpetra::Operator<Scalar, LO, GO, Node>>& op) {
    auto a = Teuchos::rcp_dynamic_cast<const Matrix>(op);
    if (a.is_null() && !op.is_null()) {
      throw InvalidArgument("Trigon needs the entries of the operator, so it must be a Tpetra::RowMatrix.");
    }
    return a;
  }

  Teuchos::RCP<const Teuchos::Comm<int>> comm() const { return a_->getRowMap()->getComm(); }
  bool isSquare() const {
    return a_->getDomainMap()->getGlobalNumElements() == a_->getRangeMap()->getGlobalNumElements();
  }

  std::shared_ptr<const mpi::Layout> layout() override {
    if (!a_->isFillComplete()) throw InvalidArgument("The matrix is being filled. Call fillComplete first.");
    Maps<Map> maps{a_->getRowMap(), a_->getColMap(), a_->getDomainMap(), a_->getRangeMap()};
    if (const auto* blocks = dynamic_cast<const BlockCrs*>(a_.get())) {
      const auto graph = blocks->getGraph();
      maps = {graph->getRowMap(), graph->getColMap(), graph->getDomainMap(), graph->getRangeMap(),
              blocks->getBlockSize()};
    }
    if (!layout_ || !(maps == maps_)) {
      layout_ = makeLayout(maps);
      maps_ = maps;
    }
    return layout_;
  }

  core::CsrView<Scalar> rows(core::Memory wanted) override {
    // The views are let go at once, because Tpetra refuses access to one side while a view of the other lives.
    auto crs = asCrsMatrix(a_);
    bool whole = !crs.is_null();
    if (!whole && filter() != nullptr) {
      crs = Teuchos::rcp_dynamic_cast<const Crs>(filter()->getUnderlyingMatrix());
      const int rows = localSize(*a_->getRowMap());
      if (!crs.is_null() && localSize(*crs->getRowMap()) != rows) crs.reset();
      whole = !crs.is_null() && localSize(*crs->getColMap()) <= rows;
    }
    if (whole) {
      return wanted == core::Memory::host ? csrView(crs->getLocalMatrixHost()) : csrView(crs->getLocalMatrixDevice());
    }
    copy_.pattern.offsets.resize(1);
    if (!crs.is_null()) {
      copyOwnColumns(crs->getLocalMatrixHost());
    } else {
      copyRows();
    }
    return copy_.view();
  }

  core::Placement placement() const override { return placementOf(typename Node::execution_space()); }

  /// Calls solve with a function that fetches the vectors.
  template <class Solve>
  void withOperands(const Vectors& b, Vectors& x, core::Mode mode, Solve solve) const {
    LocalVectors<const Vectors, const Scalar> localB(b);
    LocalVectors<Vectors, Scalar> localX(x);
    solve([&](core::Memory wanted) {
      checkMaps(b, x, mode);
      return mpi::Operands<Scalar>{localB.open(wanted), localX.open(wanted)};
    });
    localX.writeBack();
  }

  /// The same for work that has no right-hand side.
  template <class Work>
  void withSolution(Vectors& x, Work work) const {
    LocalVectors<Vectors, Scalar> local(x);
    work([&](core::Memory wanted) {
      checkMap(x, *a_->getDomainMap(), "domain");
      const core::DenseView<Scalar> view = local.open(wanted);
      return mpi::Operands<Scalar>{view.readOnly(), view};
    });
    local.writeBack();
  }

  /// For solves that communicate nothing, so that all ranks still learn of a wrong map. This is collective only when it
  /// meets other Map objects than the last time.
  void agreeOnMaps(const Vectors& b, const Vectors& x, core::Mode mode) {
    if (!checksMaps_ || !layout_ || (b.getMap().get() == agreedB_.get() && x.getMap().get() == agreedX_.get())) return;
    layout_->comm.together([&] { checkMaps(b, x, mode); });
    agreedB_ = b.getMap();
    agreedX_ = x.getMap();
  }

 private:
  using Map = Tpetra::Map<LO, GO, Node>;
  using Crs = Tpetra::CrsMatrix<Scalar, LO, GO, Node>;
  using Filter = ::Ifpack2::LocalFilter<Matrix>;
  using BlockCrs = Tpetra::BlockCrsMatrix<Scalar, LO, GO, Node>;

  void checkMaps(const Vectors& b, const Vectors& x, core::Mode mode) const {
    const bool plain = mode == core::Mode::plain;
    checkMap(plain ? b : x, *a_->getRangeMap(), "range");
    checkMap(plain ? x : b, *a_->getDomainMap(), "domain");
  }

  void checkMap(const Vectors& vectors, const Map& expected, const char* name) const {
    const Map& map = *vectors.getMap();
    if (!checksMaps_ || &map == &expected) return;
    if (map.getGlobalNumElements() != expected.getGlobalNumElements() || !map.locallySameAs(expected)) {
      throw InvalidArgument("A vector's map is not the " + std::string(name) + " map of the matrix.");
    }
  }

  // Schwarz and Ifpack2's AMESOS2 wrap the matrix in a filter that drops the columns beyond its rows. Asking the filter
  // row by row takes many times as long as a factorization on a GPU.
  const Filter* filter() const { return dynamic_cast<const Filter*>(a_.get()); }

  template <class Local>
  void copyOwnColumns(const Local& a) {
    copy_.pattern.columns.resize(a.nnz());
    copy_.values.resize(a.nnz());
    std::int64_t kept = 0;
    for (int row = 0; row < a.numRows(); ++row) {
      for (auto k = a.graph.row_map(row); k < a.graph.row_map(row + 1); ++k) {
        copy_.pattern.columns[kept] = a.graph.entries(k);
        copy_.values[kept] = a.values(k);
        kept += a.graph.entries(k) < a.numRows() ? 1 : 0;
      }
      copy_.pattern.offsets.push_back(kept);
    }
    copy_.pattern.columns.resize(kept);
  }

  /// For matrices that have no compressed rows to show. A row of a BlockCrsMatrix holds one dense block an entry.
  void copyRows() {
    const int size = maps_.blockSize;
    constexpr bool byRows = std::is_same_v<typename BlockCrs::little_block_type::array_layout, Kokkos::LayoutRight>;
    const std::size_t longest = longestLocalRow(*a_);
    // Views of vectors, so that no kernel is compiled to clear them.
    std::vector<int> columns(longest);
    std::vector<typename Matrix::impl_scalar_type> values(longest * size * size);
    typename Matrix::nonconst_local_inds_host_view_type columnView(columns.data(), columns.size());
    typename Matrix::nonconst_values_host_view_type valueView(values.data(), values.size());
    copy_.pattern.columns.clear();
    copy_.values.clear();
    for (int row = 0; row < localSize(*maps_.rows); ++row) {
      std::size_t length = 0;
      a_->getLocalRowCopy(row, columnView, valueView, length);
      for (int i = 0; i < size; ++i) {
        for (std::size_t k = 0; k < length; ++k) {
          for (int j = 0; j < size; ++j) {
            copy_.pattern.columns.push_back(columns[k] * size + j);
            copy_.values.push_back(values[k * size * size + (byRows ? i * size + j : j * size + i)]);
          }
        }
        copy_.pattern.endRow();
      }
    }
  }

  Teuchos::RCP<const Matrix> a_;
  bool checksMaps_;
  Teuchos::RCP<const Map> agreedB_, agreedX_;
  Maps<Map> maps_;
  std::shared_ptr<const mpi::Layout> layout_;
  mpi::HostMatrix<Scalar> copy_;
};

}  // namespace Trigon::adapters
