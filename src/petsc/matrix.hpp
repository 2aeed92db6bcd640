// A PETSc matrix as the solvers take it.
#pragma once

#include <petscmat.h>

#include <array>
#include <memory>
#include <vector>

#include "mpi/host_matrix.hpp"
#include "mpi/layout.hpp"
#include "petsc/calls.hpp"

// Older versions do not give their stream.
#if defined(PETSC_HAVE_CUDA) && PETSC_VERSION_GE(3, 20, 0) && !defined(PETSC_USE_64BIT_INDICES)
#define TRIGON_PETSC_ON_DEVICE
#endif

namespace Trigon::petsc {

/// Their subtypes are taken too.
inline constexpr std::array<MatType, 7> matrixTypes{MATSEQAIJ,   MATMPIAIJ,   MATSEQBAIJ, MATMPIBAIJ,
                                                    MATSEQSBAIJ, MATMPISBAIJ, MATNEST};

/// Which matrix it is, and how often it has changed.
using Stamp = std::pair<PetscObjectId, PetscObjectState>;
Stamp stampOf(Mat a);

/// Follows one matrix after another. What depends only on the pattern is kept while that stays.
class MatrixFollower final : public mpi::MatrixSource<PetscScalar> {
 public:
  /// Collective. The matrix must live until the calls that read it have returned.
  void follow(Mat a);

  std::shared_ptr<const mpi::Layout> layout() override { return layout_; }
  core::CsrView<PetscScalar> rows(core::Memory wanted) override;
  core::Placement placement() const override { return placement_; }

 private:
  /// A sequential AIJ or BAIJ matrix. An MPI matrix has one for the rank's own columns, and one for the others.
  struct Part;

  void findParts(Mat a);
  void makeLayout(Mat a);
  /// Calls visit(column, value) for the entries of a row, by their global column, which saves sorting them.
  template <class Visit>
  void forEachEntry(const std::vector<Part>& parts, int row, const Visit& visit) const;

  Owned<Mat> converted_;  ///< to AIJ, for types whose rows do not show all their entries
  Stamp convertedFrom_;
  std::vector<Mat> parts_;
  const PetscInt* ghosts_ = nullptr;  ///< the block columns of the second part
  PetscInt blockSize_ = 1;
  Stamp pattern_;
  std::shared_ptr<const mpi::Layout> layout_;
  core::Placement placement_;
  bool patternCopied_ = false;
  mpi::HostMatrix<PetscScalar> copy_;
};

}  // namespace Trigon::petsc
