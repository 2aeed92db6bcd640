// What PETSc calls when it loads the library, and what makes it do so when the library is linked or preloaded.
#include <dlfcn.h>

#include "Trigon/core/errors.hpp"
#include "petsc/factor.hpp"
#include "petsc/krylov.hpp"
#include "petsc/matrix.hpp"

namespace Trigon::petsc {
namespace {

/// The layout of PETSc's objects differs between builds.
void requireOwnPetsc() {
  std::array<PetscInt, 2> version{};
  std::size_t scalarBytes = 0;
  std::size_t indexBytes = 0;
  call(PetscDataTypeGetSize(PETSC_INT, &indexBytes));
  if (indexBytes == sizeof(PetscInt)) call(PetscGetVersionNumber(&version.front(), &version.back(), nullptr, nullptr));
  PetscDataType scalar{};
  PetscBool found = PETSC_FALSE;
  call(PetscDataTypeFromString("scalar", &scalar, &found));
  call(PetscDataTypeGetSize(scalar, &scalarBytes));
  if (version[0] != PETSC_VERSION_MAJOR || version[1] != PETSC_VERSION_MINOR || scalarBytes != sizeof(PetscScalar)) {
    throw InvalidState(
        "This plug-in was built for a PETSc of another version, scalar or index size. Build it with this PETSC_DIR.");
  }
}

void registerAll() {
  requireOwnPetsc();
  // The stock solvers must come first, or this one would become the default.
  call(MatInitializePackage());
  call(KSPInitializePackage());
  registerEvents();
  for (MatType type : matrixTypes) {
    for (const MatFactorType factor : {MAT_FACTOR_CHOLESKY, MAT_FACTOR_LU, MAT_FACTOR_ICC})
      call(MatSolverTypeRegister(solverType, type, factor, getFactor));
  }
  call(KSPRegister(cgType, createCg));
}

/// PETSc takes options before it starts.
__attribute__((constructor)) void askToBeLoaded() {
  Dl_info library{};
  if (PETSC_COMM_WORLD == MPI_COMM_NULL && dladdr(reinterpret_cast<void*>(&registerAll), &library) != 0)
    static_cast<void>(PetscOptionsSetValue(nullptr, "-dll_prepend", library.dli_fname));
}

}  // namespace
}  // namespace Trigon::petsc

// NOLINTNEXTLINE(readability-identifier-naming): PETSc derives the name from the file's.
extern "C" __attribute__((visibility("default"))) PetscErrorCode PetscDLLibraryRegister_trigon_petsc() {
  return Trigon::petsc::guarded(PETSC_COMM_SELF, "PetscDLLibraryRegister_trigon_petsc", Trigon::petsc::registerAll);
}
