// Registers Trigon's names in a program that was compiled without it.
//
// LD_PRELOAD brings this into every process of a job, so it links no other library, and loads the adapters only where
// their Trilinos already is.
#include <Trilinos_version.h>
#include <dlfcn.h>

#include <cstdio>
#include <string>

namespace Tpetra {
__attribute__((weak)) std::string version();
}

namespace {

__attribute__((constructor)) void registerWhereTrilinosIs() {
  if (&Tpetra::version == nullptr) return;
  if (const std::string found = Tpetra::version(); found.find(" " TRILINOS_VERSION_STRING) == std::string::npos) {
    std::fprintf(stderr, "Trigon was built for Trilinos %s, and stays out of %s.\n", TRILINOS_VERSION_STRING,
                 found.c_str());
    return;
  }
  void* adapters = dlopen(TRIGON_ADAPTERS, RTLD_NOW | RTLD_GLOBAL);
  void* function = adapters != nullptr ? dlsym(adapters, "trigonRegisterSolvers") : nullptr;
  if (function == nullptr) {
    std::fprintf(stderr, "Trigon could not be loaded: %s\n", dlerror());
    return;
  }
  reinterpret_cast<void (*)()>(function)();
}

}  // namespace
