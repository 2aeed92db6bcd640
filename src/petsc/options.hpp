// The core's option tables in PETSc's database, where "Null pivots" is -PREFIX_STEM_null_pivots.
#pragma once

#include <petscviewer.h>

#include <string>
#include <vector>

#include "Trigon/core/options.hpp"

namespace Trigon::petsc {

/// The value of every option of the table for this object. -help lists them. `stem` is like "mat_trigon".
core::Options readOptions(PetscObject object, const std::string& stem, const std::vector<core::OptionSpec>& table);

/// For -ksp_view.
void viewOptions(PetscViewer viewer, const std::string& description, const core::Options& options);

}  // namespace Trigon::petsc
