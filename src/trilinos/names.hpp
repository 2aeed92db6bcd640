// The names that Trilinos users select.
#pragma once

#include <string>
#include <vector>

#include "Trigon/core/options.hpp"

namespace Trigon::adapters {

inline constexpr const char* cgName = "Trigon_CG";

/// Like core::findSolver, and also answers "cuSOLVER" where stock Amesos2 lacks it.
const core::SolverInfo* findFactorization(const std::string& name);
/// Throws InvalidArgument, listing the names, if there is none.
const core::SolverInfo& requireFactorization(const std::string& name);

/// Whether `word` selects the solver, in any letter case or by its other name.
bool isNameOf(const std::string& word, const std::string& solver);
bool isCg(const std::string& name);
/// The factorizations and Trigon_CG.
std::vector<std::string> allNames();

}  // namespace Trigon::adapters
