#include <Teuchos_UnitTestRepository.hpp>
#include <Tpetra_Core.hpp>
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>

#include "Trigon/Register.hpp"
#include "Trigon/Views.hpp"

namespace Trigon::test {

std::string& device() {
  static std::string device = "host";
  return device;
}

}  // namespace Trigon::test

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  using namespace Trigon;
  const bool wantsGpu = std::find(argv, argv + argc, std::string("--work-on=cuda")) != argv + argc;
  if ((wantsGpu || detail::isCuda<Kokkos::DefaultExecutionSpace>)&&core::gpuCount() == 0) {
    const char* required = std::getenv("TRIGON_REQUIRE_GPU");
    const bool fails = required != nullptr && required == std::string("1");
    std::cout << "There is no GPU.\nEnd Result: TEST " << (fails ? "FAILED\n" : "SKIPPED\n");
    return fails ? EXIT_FAILURE : skipped;
  }
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  registerSolvers();
  Teuchos::UnitTestRepository::getCLP().setOption("work-on", &test::device(), "host or cuda");
  Teuchos::UnitTestRepository::setGloballyReduceTestResult(true);
  return Teuchos::UnitTestRepository::runUnitTestsFromMain(argc, argv);
}
