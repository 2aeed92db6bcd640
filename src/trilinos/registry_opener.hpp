// A use of Trilinos's private parts, which is tried when the build is configured.
#pragma once

#include <Trilinos_Details_LinearSolverFactory.hpp>

namespace Trigon::adapters {

/// In the linear solver registry the first factory for a package wins, and the stock ones register as they load.
/// Taking their place needs the private map, which an explicit instantiation may name.
template <class Repository>
inline typename Repository::map_type** registryMap = nullptr;

template <class Repository, typename Repository::map_type** map>
struct RegistryOpener {
  static inline const bool opened = (registryMap<Repository> = map) != nullptr;
};

#define TRIGON_OPEN_REPOSITORY(...) template struct RegistryOpener<__VA_ARGS__, &__VA_ARGS__::factories_>;

}  // namespace Trigon::adapters
