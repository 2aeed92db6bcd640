#include "trilinos/names.hpp"

#include <Amesos2_config.h>

#include "Trigon/core/errors.hpp"

namespace Trigon::adapters {

const core::SolverInfo* findFactorization(const std::string& name) {
#ifndef HAVE_AMESOS2_CUSOLVER
  if (core::equalIgnoringCase(name, "cuSOLVER")) return core::findSolver("cuSOLVER_Cholesky");
#endif
  return core::findSolver(name);
}

const core::SolverInfo& requireFactorization(const std::string& name) {
  if (const core::SolverInfo* found = findFactorization(name)) return *found;
  std::string text = "Trigon has no factorization \"" + name + "\". It has:";
  for (const core::SolverInfo& solver : core::solvers()) text += " " + solver.name;
  throw InvalidArgument(text + ".");
}

bool isNameOf(const std::string& word, const std::string& solver) {
  const core::SolverInfo* found = findFactorization(word);
  return core::equalIgnoringCase(found != nullptr ? found->name : word, solver);
}

bool isCg(const std::string& name) { return core::equalIgnoringCase(name, cgName); }

std::vector<std::string> allNames() {
  std::vector<std::string> names{cgName};
  for (const core::SolverInfo& solver : core::solvers()) names.push_back(solver.name);
  return names;
}

}  // namespace Trigon::adapters
