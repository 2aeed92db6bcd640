// Makes Trigon's names known inside unmodified Trilinos.
#pragma once

namespace Trigon {

/// Call this once from main, before the solvers are made; further calls do nothing. Afterwards the names work in
///
///  - Belos::SolverFactory, and through it as MueLu's "coarse: type" and "smoother: type";
///  - Ifpack2's SCHWARZ as "subdomain solver name", and its AMESOS2 as "Amesos2 solver name";
///  - Trilinos::Details::getLinearSolver, in the packages "Amesos2", "Ifpack2" and "Trigon".
void registerSolvers();

/// MueLu makes a new coarse solver in each set-up, so Belos's solver managers share a cache of up to 256 MB of
/// analyses. This empties it before Kokkos::finalize does.
void releaseSpareSolvers();

}  // namespace Trigon
