// The KSP type "trigoncg".
#pragma once

#include <petscksp.h>

namespace Trigon::petsc {

inline constexpr KSPType cgType = "trigoncg";

PetscErrorCode createCg(KSP ksp);

}  // namespace Trigon::petsc
