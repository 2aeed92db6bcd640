// The border between PETSc's error codes and exceptions, in both directions.
#pragma once

#include <petscsys.h>

#include <exception>
#include <functional>
#include <memory>
#include <type_traits>

namespace Trigon::petsc {

/// PETSc has already reported this.
struct CallFailed : std::exception {
  explicit CallFailed(PetscErrorCode code) : code(code) {}
  const char* what() const noexcept override { return "A call of PETSc failed."; }

  PetscErrorCode code;
};

inline void call(PetscErrorCode code) {
  if (code != 0) throw CallFailed(code);
}

template <class Handle>
PetscObject objectOf(Handle handle) {
  return reinterpret_cast<PetscObject>(handle);
}

/// Runs the body of a function that PETSc calls, and turns what it throws into a PETSc error of that name.
PetscErrorCode guarded(MPI_Comm comm, const char* function, const std::function<void()>& body) noexcept;

/// Destroys a PETSc object that was made for Trigon.
struct Release {
  void operator()(void* handle) const { static_cast<void>(PetscObjectDereference(objectOf(handle))); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

enum class Event { analyze, factor, solve };

void registerEvents();
/// Runs a step as its event of -log_view.
void logged(Event event, const std::function<void()>& step);

}  // namespace Trigon::petsc
