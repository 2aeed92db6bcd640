// What describe() prints, for all front ends.
#pragma once

#include <Teuchos_FancyOStream.hpp>
#include <Teuchos_VerbosityLevel.hpp>

#include "trilinos/named_solver.hpp"

namespace Trigon::adapters {

inline void printStep(Teuchos::FancyOStream& out, const char* name, const Step& step) {
  out << name << ": " << step.count() << " calls, " << step.seconds() << " s\n";
}

/// One line by default, and the parameters too from VERB_MEDIUM on. Only rank 0 prints.
template <class Scalar>
void describeSolver(const NamedSolver<Scalar>& solver, int rank, Teuchos::FancyOStream& out,
                    Teuchos::EVerbosityLevel level) {
  if (rank != 0 || level == Teuchos::VERB_NONE) return;
  out << solver.description() << '\n';
  if (level < Teuchos::VERB_MEDIUM) return;
  const Teuchos::OSTab tab(out);
  solver.currentParameters().print(out, 0, false, false);
  printStep(out, "factor", solver.factorStep());
  printStep(out, "solve", solver.solveStep());
}

}  // namespace Trigon::adapters
