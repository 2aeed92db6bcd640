#include "petsc/operands.hpp"

#include <optional>

#include "Trigon/core/errors.hpp"

namespace Trigon::petsc {
namespace {

/// One pair of PETSc's calls for an array on the host, and one for wherever it is.
template <class Handle, class Value>
struct Access {
  PetscErrorCode (*get)(Handle, Value**);
  PetscErrorCode (*restore)(Handle, Value**);
  PetscErrorCode (*getAnywhere)(Handle, Value**, PetscMemType*) = nullptr;
  PetscErrorCode (*restoreAnywhere)(Handle, Value**) = nullptr;
};

template <class Value>
core::DenseView<Value> shapeOf(Vec vector) {
  PetscInt rows = 0;
  call(VecGetLocalSize(vector, &rows));
  return {nullptr, static_cast<int>(rows)};
}

template <class Value>
core::DenseView<Value> shapeOf(Mat dense) {
  PetscInt rows = 0;
  PetscInt columns = 0;
  PetscInt stride = 0;
  call(MatGetLocalSize(dense, &rows, nullptr));
  call(MatGetSize(dense, nullptr, &columns));
  call(MatDenseGetLDA(dense, &stride));
  return {nullptr, static_cast<int>(rows), static_cast<int>(columns), stride};
}

template <class Handle, class Value>
class Loan {
 public:
  Loan(Handle handle, const Access<Handle, Value>& access, bool anywhere)
      : view(shapeOf<Value>(handle)), handle_(handle), restore_(anywhere ? access.restoreAnywhere : access.restore) {
    PetscMemType memory = PETSC_MEMTYPE_HOST;
    call(anywhere ? access.getAnywhere(handle, &view.data, &memory) : access.get(handle, &view.data));
    if (memory != PETSC_MEMTYPE_HOST) view.memory = core::Memory::device;
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { static_cast<void>(restore_(handle_, &view.data)); }

  core::DenseView<Value> view;

 private:
  Handle handle_;
  PetscErrorCode (*restore_)(Handle, Value**);
};

template <class Handle>
void lend(Handle b, const Access<Handle, const PetscScalar>& reading, Handle x,
          const Access<Handle, PetscScalar>& writing, const core::Placement& placement, const Solve& solve) {
  std::optional<Loan<Handle, const PetscScalar>> from;
  std::optional<Loan<Handle, PetscScalar>> to;
  solve([&](core::Memory wanted) {
    const bool anywhere = placement.deviceVectors && wanted == core::Memory::device;
    return mpi::Operands<PetscScalar>{from.emplace(b, reading, anywhere).view, to.emplace(x, writing, anywhere).view};
  });
}

}  // namespace

#define TRIGON_ON_HOST(Kind, Mode) Kind##GetArray##Mode, Kind##RestoreArray##Mode
#ifdef TRIGON_PETSC_ON_DEVICE
#define TRIGON_ACCESS(Kind, Mode) \
  { TRIGON_ON_HOST(Kind, Mode), TRIGON_ON_HOST(Kind, Mode##AndMemType) }
#else
#define TRIGON_ACCESS(Kind, Mode) \
  { TRIGON_ON_HOST(Kind, Mode) }
#endif

void withOperands(Vec b, Vec x, const core::Placement& placement, bool readsX, const Solve& solve) {
  using Writing = Access<Vec, PetscScalar>;
  const Writing writing = readsX ? Writing TRIGON_ACCESS(Vec, ) : Writing TRIGON_ACCESS(Vec, Write);
  lend<Vec>(b, TRIGON_ACCESS(Vec, Read), x, writing, placement, solve);
}

void withOperands(Mat b, Mat x, const core::Placement& placement, const Solve& solve) {
  for (Mat dense : {b, x}) {
    PetscBool isDense = PETSC_FALSE;
    call(PetscObjectBaseTypeCompareAny(objectOf(dense), &isDense, MATSEQDENSE, MATMPIDENSE, ""));
    if (isDense == PETSC_FALSE) throw InvalidArgument("The right-hand sides and the solutions must be dense matrices.");
  }
  lend<Mat>(b, TRIGON_ACCESS(MatDense, Read), x, TRIGON_ACCESS(MatDense, Write), placement, solve);
}

mpi::FetchNearNullSpace<PetscScalar> nearNullSpaceOf(Mat a) {
  return [a] {
    mpi::NearNullSpace<PetscScalar> result;
    MatNullSpace space = nullptr;
    call(MatGetNearNullSpace(a, &space));
    if (space == nullptr) return result;
    PetscBool constant = PETSC_FALSE;
    PetscInt count = 0;
    PetscInt rows = 0;
    const Vec* vectors = nullptr;
    call(MatNullSpaceGetVecs(space, &constant, &count, &vectors));
    call(MatGetLocalSize(a, nullptr, &rows));
    result.vectors = {static_cast<int>(rows), static_cast<int>(count) + (constant == PETSC_TRUE ? 1 : 0)};
    std::vector<PetscScalar>& values = result.vectors.values;
    if (constant == PETSC_TRUE) values.assign(rows, 1);
    for (PetscInt k = 0; k < count; ++k) {
      const Loan<Vec, const PetscScalar> loan(vectors[k], TRIGON_ACCESS(Vec, Read), false);
      if (loan.view.rows != rows) throw InvalidArgument("The near null space's vectors do not fit the matrix.");
      values.insert(values.end(), loan.view.data, loan.view.data + rows);
    }
    return result;
  };
}

}  // namespace Trigon::petsc
