#include "petsc/matrix.hpp"

#include <petsc/private/petscimpl.h>
#include <petscdevice.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>

#include "Trigon/core/errors.hpp"

namespace Trigon::petsc {
namespace {

bool isA(Mat a, MatType type) {
  PetscBool same = PETSC_FALSE;
  call(PetscObjectBaseTypeCompare(objectOf(a), type, &same));
  return same == PETSC_TRUE;
}

/// PETSc's stream if the matrix lives on the GPU.
core::Placement placementOf([[maybe_unused]] Mat a) {
  core::Placement placement;
#ifdef TRIGON_PETSC_ON_DEVICE
  PetscBool cuda = PETSC_FALSE;
  PetscBool bound = PETSC_FALSE;
  call(PetscObjectTypeCompare(objectOf(a), MATSEQAIJCUSPARSE, &cuda));
  call(MatBoundToCPU(a, &bound));
  if (cuda == PETSC_FALSE || bound == PETSC_TRUE) return placement;
  PetscDeviceContext context = nullptr;
  PetscDevice device = nullptr;
  PetscInt gpu = 0;
  void* stream = nullptr;
  call(PetscDeviceContextGetCurrentContext(&context));
  call(PetscDeviceContextGetStreamHandle(context, &stream));
  call(PetscDeviceContextGetDevice(context, &device));
  call(PetscDeviceGetDeviceId(device, &gpu));
  placement = {*static_cast<void**>(stream), static_cast<int>(gpu), 0, true};
#endif
  return placement;
}

}  // namespace

Stamp stampOf(Mat a) {
  Stamp stamp;
  call(PetscObjectGetId(objectOf(a), &stamp.first));
  call(PetscObjectStateGet(objectOf(a), &stamp.second));
  return stamp;
}

/// PETSc lends its own arrays, which stay where they are until the matrix is changed.
struct MatrixFollower::Part {
  Part(Mat a, bool withValues) {
    const bool blocked = isA(a, MATSEQBAIJ);
    const PetscBool compressed = blocked ? PETSC_TRUE : PETSC_FALSE;
    PetscBool done = PETSC_FALSE;
    call(MatGetRowIJ(a, 0, PETSC_FALSE, compressed, &rows, &offsets, &columns, &done));
    Part lent = *this;
    call(MatRestoreRowIJ(a, 0, PETSC_FALSE, compressed, &lent.rows, &lent.offsets, &lent.columns, &done));
    if (!withValues) return;
    if (blocked) {
      PetscScalar* blocks = nullptr;
      call(MatSeqBAIJGetArray(a, &blocks));
      values = blocks;
      call(MatSeqBAIJRestoreArray(a, &blocks));
    } else {
      call(MatSeqAIJGetArrayRead(a, &lent.values));
      values = lent.values;
      call(MatSeqAIJRestoreArrayRead(a, &lent.values));
    }
  }

  PetscInt rows = 0;
  const PetscInt* offsets = nullptr;
  const PetscInt* columns = nullptr;
  const PetscScalar* values = nullptr;  ///< each block column by column
};

void MatrixFollower::follow(Mat a) {
  PetscBool assembled = PETSC_FALSE;
  call(MatAssembled(a, &assembled));
  if (assembled == PETSC_FALSE) throw InvalidArgument("The matrix is not assembled.");
  Stamp pattern = stampOf(a);
  if (isA(a, MATSEQSBAIJ) || isA(a, MATMPISBAIJ) || isA(a, MATNEST)) {
    // A nest does not notice when its blocks change.
    if (pattern != convertedFrom_ || isA(a, MATNEST)) {
      Mat full = nullptr;
      converted_.reset();
      convertedFrom_ = {};
      call(MatConvert(a, MATAIJ, MAT_INITIAL_MATRIX, &full));
      converted_.reset(full);
      convertedFrom_ = stampOf(a);
    }
    a = converted_.get();
    pattern = stampOf(a);
  }
  call(MatGetNonzeroState(a, &pattern.second));
  findParts(a);
  placement_ = placementOf(parts_.front());
  if (pattern == pattern_) return;
  pattern_ = {};
  patternCopied_ = false;
  makeLayout(a);
  pattern_ = pattern;
}

void MatrixFollower::findParts(Mat a) {
  parts_ = {a, nullptr};
  if (isA(a, MATMPIAIJ)) {
    call(MatMPIAIJGetSeqAIJ(a, &parts_.front(), &parts_.back(), &ghosts_));
  } else if (isA(a, MATMPIBAIJ)) {
    call(MatMPIBAIJGetSeqBAIJ(a, &parts_.front(), &parts_.back(), &ghosts_));
  } else if (!isA(a, MATSEQAIJ) && !isA(a, MATSEQBAIJ)) {
    throw InvalidArgument("The entries of the matrix are needed, so its type must be AIJ, BAIJ, SBAIJ or nest.");
  }
  PetscInt ghosts = 0;
  if (parts_.back() != nullptr) call(MatGetSize(parts_.back(), nullptr, &ghosts));
  if (ghosts == 0) parts_.pop_back();
  blockSize_ = 1;
  if (isA(parts_.front(), MATSEQBAIJ)) call(MatGetBlockSize(a, &blockSize_));
}

void MatrixFollower::makeLayout(Mat a) {
  PetscInt rows = 0;
  PetscInt columns = 0;
  call(MatGetSize(a, &rows, &columns));
  if (rows != columns) throw InvalidArgument("The matrix is not square.");
  PetscInt first = 0;
  PetscInt ghosts = 0;
  call(MatGetLocalSize(a, &rows, &columns));
  call(MatGetOwnershipRangeColumn(a, &first, nullptr));
  if (parts_.size() > 1) call(MatGetSize(parts_.back(), nullptr, &ghosts));

  auto layout = std::make_shared<mpi::Layout>(mpi::Layout{mpi::Communicator(PetscObjectComm(objectOf(a)))});
  if (layout->comm.any(std::max<std::int64_t>(rows, columns + std::int64_t{ghosts}) > std::numeric_limits<int>::max()))
    throw InvalidArgument("A rank has 2^31 rows or columns, or more.");
  layout->starts = layout->comm.startsOf(rows);
  layout->range = layout->own();
  layout->columns = layout->domain = {first, static_cast<int>(columns)};
  if (ghosts > 0) {
    std::vector<std::int64_t> all(columns + ghosts);
    std::iota(all.begin(), all.begin() + columns, first);
    for (PetscInt k = 0; k < ghosts; ++k) all[columns + k] = ghosts_[k / blockSize_] * blockSize_ + k % blockSize_;
    layout->columns = mpi::Positions(std::move(all));
  }
  layout->rowId = [origin = layout->first()](int row) { return origin + row; };
  layout_ = std::move(layout);
}

template <class Visit>
void MatrixFollower::forEachEntry(const std::vector<Part>& parts, int row, const Visit& visit) const {
  const std::int64_t size = blockSize_;
  const auto visitBlocks = [&](const Part& part, std::int64_t shift, std::int64_t begin, std::int64_t end) {
    for (std::int64_t k = begin; k < end; ++k) {
      for (std::int64_t j = 0; j < size; ++j)
        visit(static_cast<int>(shift + part.columns[k] * size + j), part.values[(k * size + j) * size + row % size]);
    }
  };
  const Part& own = parts.front();
  const Part& others = parts.back();
  const std::int64_t begin = others.offsets[row / size];
  const std::int64_t end = parts.size() > 1 ? others.offsets[row / size + 1] : begin;
  std::int64_t middle = begin;
  while (middle < end && ghosts_[others.columns[middle]] * size < layout_->first()) ++middle;
  visitBlocks(others, layout_->domain.size(), begin, middle);
  visitBlocks(own, 0, own.offsets[row / size], own.offsets[row / size + 1]);
  visitBlocks(others, layout_->domain.size(), middle, end);
}

core::CsrView<PetscScalar> MatrixFollower::rows([[maybe_unused]] core::Memory wanted) {
  const int rows = layout_->rows();
  if (rows == 0) return {};
#ifndef PETSC_USE_64BIT_INDICES
  if (parts_.size() == 1 && blockSize_ == 1) {
    const bool onDevice = placement_.deviceVectors && wanted == core::Memory::device;
    Part part(parts_.front(), !onDevice);
    const std::int64_t entries = part.offsets[rows];
#ifdef TRIGON_PETSC_ON_DEVICE
    // On the GPU, PETSc may leave out empty rows, but only if they are most.
    if (onDevice &&
        2 * std::count_if(part.offsets, part.offsets + rows, [](const int& at) { return at == (&at)[1]; }) < rows) {
      PetscScalar* values = nullptr;
      PetscMemType memory{};
      call(MatSeqAIJGetCSRAndMemType(parts_.front(), &part.offsets, &part.columns, &values, &memory));
      return {{rows, entries, part.offsets, part.columns, core::Memory::device}, values};
    }
    if (onDevice) part = Part(parts_.front(), true);
#endif
    return {{rows, entries, part.offsets, part.columns}, part.values};
  }
#endif
  std::vector<Part> parts;
  for (Mat part : parts_) parts.emplace_back(part, true);
  std::vector<std::int64_t>& offsets = copy_.pattern.offsets;
  if (!patternCopied_) {
    copy_.pattern = {};
    for (int row = 0; row < rows; ++row) {
      forEachEntry(parts, row, [&](int column, PetscScalar /*value*/) { copy_.pattern.columns.push_back(column); });
      copy_.pattern.endRow();
    }
    patternCopied_ = true;
  }
  if (parts.size() == 1 && blockSize_ == 1) return {copy_.pattern.view(), parts.front().values};
  copy_.values.resize(offsets.back());
  for (int row = 0; row < rows; ++row) {
    PetscScalar* next = copy_.values.data() + offsets[row];
    forEachEntry(parts, row, [&](int /*column*/, PetscScalar value) { *next++ = value; });
  }
  return copy_.view();
}

}  // namespace Trigon::petsc
