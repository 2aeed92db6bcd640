#include "boomeramg.hpp"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

#include <cstdint>
#include <numeric>

#include "runtime/cuda_check.hpp"

namespace Trigon::benchmark {
namespace {

/// hypre allocates in stream order, and its pool stays warm as ours does.
void startHypre(int gpu) {
  if (HYPRE_Initialized() != 0) return;
  HYPRE_Initialize();
  HYPRE_SetMemoryLocation(HYPRE_MEMORY_DEVICE);
  HYPRE_SetExecutionPolicy(HYPRE_EXEC_DEVICE);
  HYPRE_SetSpGemmUseVendor(0);
  cudaMemPool_t pool = nullptr;
  std::uint64_t kept = UINT64_MAX;
  core::check(cudaDeviceGetDefaultMemPool(&pool, gpu), "finding the default pool");
  core::check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "keeping the pool warm");
}

}  // namespace

struct BoomerAmg::Handles {
  HYPRE_IJMatrix matrix = nullptr;
  std::array<HYPRE_IJVector, 2> vectors{};
  HYPRE_ParCSRMatrix a = nullptr;
  std::array<HYPRE_ParVector, 2> bAndX{};
  HYPRE_Solver cg = nullptr, amg = nullptr;
  core::Array<int> rows, axes;
};

BoomerAmg::BoomerAmg(System<double>& system, const std::vector<int>& axes)
    : system_(system), handles_(std::make_unique<Handles>()) {
  startHypre(system.executor.gpu());
  Handles& own = *handles_;
  const int n = system.host.rows;
  std::vector<int> numbers(n);
  std::iota(numbers.begin(), numbers.end(), 0);
  own.rows = {system.executor, numbers};
  own.axes = {system.executor, axes};
  for (int row = 0; row < n; ++row) numbers[row] = system.host.offsets[row + 1] - system.host.offsets[row];
  core::Array<int> lengths(system.executor, numbers);
  system.executor.synchronize();

  HYPRE_IJMatrixCreate(0, 0, n - 1, 0, n - 1, &own.matrix);
  HYPRE_IJMatrixSetObjectType(own.matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(own.matrix);
  HYPRE_IJMatrixSetValues(own.matrix, n, lengths.data(), own.rows.data(), system.a().pattern.columns,
                          system.a().values);
  HYPRE_IJMatrixAssemble(own.matrix);
  HYPRE_IJMatrixGetObject(own.matrix, reinterpret_cast<void**>(&own.a));
  for (const int k : {0, 1}) {
    HYPRE_IJVectorCreate(0, 0, n - 1, &own.vectors[k]);
    HYPRE_IJVectorSetObjectType(own.vectors[k], HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(own.vectors[k]);
    HYPRE_IJVectorSetValues(own.vectors[k], n, own.rows.data(), system.b(1).data);
    HYPRE_IJVectorAssemble(own.vectors[k]);
    HYPRE_IJVectorGetObject(own.vectors[k], reinterpret_cast<void**>(&own.bAndX[k]));
  }
  core::check(cudaDeviceSynchronize(), "assembling for hypre");
}

BoomerAmg::~BoomerAmg() {
  for (HYPRE_IJVector vector : handles_->vectors) HYPRE_IJVectorDestroy(vector);
  HYPRE_IJMatrixDestroy(handles_->matrix);
}

void BoomerAmg::setUp(const AmgSettings& settings, double tolerance, int mostIterations) {
  constexpr int pmis = 8;
  constexpr int extendedPlusI = 6;
  constexpr int twoStageExtended = 5;
  constexpr int chebyshev = 16;
  constexpr int l1Jacobi = 18;
  Handles& own = *handles_;
  HYPRE_BoomerAMGCreate(&own.amg);
  HYPRE_BoomerAMGSetMaxIter(own.amg, 1);
  HYPRE_BoomerAMGSetTol(own.amg, 0);
  HYPRE_BoomerAMGSetCoarsenType(own.amg, pmis);
  HYPRE_BoomerAMGSetInterpType(own.amg, extendedPlusI);
  HYPRE_BoomerAMGSetRelaxType(own.amg, settings.chebyshev ? chebyshev : l1Jacobi);
  HYPRE_BoomerAMGSetAggNumLevels(own.amg, settings.aggressive ? 1 : 0);
  HYPRE_BoomerAMGSetAggInterpType(own.amg, twoStageExtended);
  HYPRE_BoomerAMGSetStrongThreshold(own.amg, own.axes.empty() ? 0.25 : 0.5);
  if (!own.axes.empty()) {
    void* functions = nullptr;  // which hypre frees
    core::check(cudaMallocAsync(&functions, own.axes.bytes(), nullptr), "allocating for hypre");
    system_.executor.copy(functions, core::Memory::device, own.axes.data(), core::Memory::device, own.axes.bytes());
    HYPRE_BoomerAMGSetNumFunctions(own.amg, 3);
    HYPRE_BoomerAMGSetDofFunc(own.amg, static_cast<int*>(functions));
  }
  HYPRE_BoomerAMGSetKeepTranspose(own.amg, 1);
  HYPRE_ParCSRPCGCreate(0, &own.cg);
  HYPRE_ParCSRPCGSetTol(own.cg, tolerance);
  HYPRE_ParCSRPCGSetTwoNorm(own.cg, 1);
  HYPRE_ParCSRPCGSetMaxIter(own.cg, mostIterations);
  HYPRE_ParCSRPCGSetPrecond(own.cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, own.amg);
  HYPRE_ParCSRPCGSetup(own.cg, own.a, own.bAndX[0], own.bAndX[1]);
  core::check(cudaDeviceSynchronize(), "setting BoomerAMG up");
}

int BoomerAmg::solve() {
  Handles& own = *handles_;
  HYPRE_ParVectorSetConstantValues(own.bAndX[1], 0);
  HYPRE_ParCSRPCGSolve(own.cg, own.a, own.bAndX[0], own.bAndX[1]);
  core::check(cudaDeviceSynchronize(), "solving with BoomerAMG");
  HYPRE_ClearAllErrors();  // the caller checks the answer
  int iterations = 0;
  HYPRE_ParCSRPCGGetNumIterations(own.cg, &iterations);
  return iterations;
}

void BoomerAmg::finish() {
  Handles& own = *handles_;
  HYPRE_IJVectorGetValues(own.vectors[1], system_.host.rows, own.rows.data(), system_.x(1).data);
  HYPRE_ParCSRPCGDestroy(own.cg);
  HYPRE_BoomerAMGDestroy(own.amg);
  core::check(cudaDeviceSynchronize(), "reading hypre's solution");
}

}  // namespace Trigon::benchmark
