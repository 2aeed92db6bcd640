#include "petsc/calls.hpp"

#include <petscmat.h>

#include <array>
#include <new>

#include "Trigon/core/errors.hpp"

namespace Trigon::petsc {
namespace {

std::array<PetscLogEvent, 3> events;

PetscErrorCode codeOf(Failure::Kind kind) {
  switch (kind) {
    case Failure::Kind::invalidArgument:
    case Failure::Kind::patternChanged:
    case Failure::Kind::notHermitian: return PETSC_ERR_ARG_WRONG;
    case Failure::Kind::invalidState: return PETSC_ERR_ARG_WRONGSTATE;
    case Failure::Kind::device: return PETSC_ERR_GPU;
    case Failure::Kind::outOfMemory:
      return PETSC_ERR_LIB;  // PETSc would print its own allocations in place of the text
    case Failure::Kind::notFinite: return PETSC_ERR_FP;
    case Failure::Kind::notPositiveDefinite: return PETSC_ERR_MAT_CH_ZRPVT;
    case Failure::Kind::singular: return PETSC_ERR_MAT_LU_ZRPVT;
    case Failure::Kind::inaccurate: return PETSC_ERR_NOT_CONVERGED;
    default: return PETSC_ERR_LIB;
  }
}

}  // namespace

PetscErrorCode guarded(MPI_Comm comm, const char* function, const std::function<void()>& body) noexcept {
  const auto report = [&](MPI_Comm where, PetscErrorCode code, const char* text) {
    return PetscError(where, __LINE__, function, __FILE__, code, PETSC_ERROR_INITIAL, "Trigon: %s", text);
  };
  try {
    body();
    return {};
  } catch (const CallFailed& failed) {
    return PetscError(PETSC_COMM_SELF, __LINE__, function, __FILE__, failed.code, PETSC_ERROR_REPEAT, " ");
  } catch (const Error& error) {
    return report(comm, codeOf(error.failure().kind), error.what());
  } catch (const std::exception& error) {
    return report(PETSC_COMM_SELF, PETSC_ERR_LIB, error.what());
  } catch (...) {
    return report(PETSC_COMM_SELF, PETSC_ERR_LIB, "An unknown exception was thrown.");
  }
}

void registerEvents() {
  const std::array<const char*, 3> names{"TrigonAnalyze", "TrigonFactor", "TrigonSolve"};
  for (std::size_t k = 0; k < names.size(); ++k) call(PetscLogEventRegister(names[k], MAT_CLASSID, &events[k]));
}

void logged(Event event, const std::function<void()>& step) {
  const PetscLogEvent id = events[static_cast<std::size_t>(event)];
  const auto end = [id]() -> PetscErrorCode { return PetscLogEventEnd(id, nullptr, nullptr, nullptr, nullptr); };
  call(PetscLogEventBegin(id, nullptr, nullptr, nullptr, nullptr));
  try {
    step();
  } catch (...) {
    static_cast<void>(end());
    throw;
  }
  call(end());
}

}  // namespace Trigon::petsc
