// trigon-bench-petsc MATRIX SOLVER... [-mat_type TYPE] [-definite]: times PETSc's steps with each solver type, as lines
// of JSON. The solver "core" is the core API on the same data in host memory, and so includes the transfers.
#include <malloc.h>
#include <petscdevice.h>
#include <petscmat.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>

#include "Trigon/core/factorization.hpp"
#include "petsc/calls.hpp"
#include "tools/gallery/gallery.hpp"

namespace Trigon::benchmark {
namespace {

using petsc::call;
using Whole = io::Matrix<PetscScalar>;

/// The median in milliseconds, after a first run that counts only if it takes over a second.
double timeOf(const std::function<void()>& step) {
  std::vector<double> seconds;
  for (double total = 0; seconds.size() < 2 ? total < 1 : total < 0.3;) {
    MPI_Barrier(PETSC_COMM_WORLD);
    double taken = -MPI_Wtime();
    step();
    taken += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &taken, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD);
    total += seconds.emplace_back(taken);
  }
  if (seconds.size() > 1) seconds.erase(seconds.begin());
  std::sort(seconds.begin(), seconds.end());
  return 1000 * seconds[seconds.size() / 2];
}

/// What the process has in the host's memory, without what it has freed.
double residentBytes() {
  malloc_trim(0);
  PetscLogDouble bytes = 0;
  call(PetscMemoryGetCurrentUsage(&bytes));
  return bytes;
}

Mat distribute(const Whole& whole) {
  Mat a = nullptr;
  PetscInt size = 1;
  call(PetscOptionsGetInt(nullptr, nullptr, "-mat_block_size", &size, nullptr));
  PetscInt own = PETSC_DECIDE;
  PetscInt all = whole.rows;
  call(PetscSplitOwnershipBlock(PETSC_COMM_WORLD, size, &own, &all));
  PetscInt end = 0;
  MPI_Scan(&own, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD);
  std::vector<PetscInt> offsets(whole.offsets.begin() + end - own, whole.offsets.begin() + end + 1);
  const PetscInt first = offsets.front();
  for (PetscInt& offset : offsets) offset -= first;
  const std::vector<PetscInt> columns(whole.columns.begin() + first, whole.columns.begin() + first + offsets.back());
  call(MatCreate(PETSC_COMM_WORLD, &a));
  call(MatSetSizes(a, own, own, all, all));
  call(MatSetBlockSize(a, size));
  call(MatSetType(a, MATAIJ));
  call(MatSeqAIJSetPreallocationCSR(a, offsets.data(), columns.data(), whole.values.data() + first));
  call(MatMPIAIJSetPreallocationCSR(a, offsets.data(), columns.data(), whole.values.data() + first));
  return a;
}

double backwardError(Mat a, Vec x, Vec b) {
  Vec residual = nullptr;
  call(VecDuplicate(b, &residual));
  const petsc::Owned<Vec> owned(residual);
  call(MatResidual(a, b, x, residual));
  std::array<PetscReal, 4> norms{};
  call(VecNorm(residual, NORM_INFINITY, &norms.at(0)));
  call(MatNorm(a, NORM_INFINITY, &norms.at(1)));
  call(VecNorm(x, NORM_INFINITY, &norms.at(2)));
  call(VecNorm(b, NORM_INFINITY, &norms.at(3)));
  return norms[0] / (norms[1] * norms[2] + norms[3]);
}

nlohmann::json timeCore(const Whole& whole, Vec b, Vec x) {
  std::optional<core::Factorization<PetscScalar>> solver;
  const PetscScalar* from = nullptr;
  PetscScalar* to = nullptr;
  call(VecGetArrayRead(b, &from));
  call(VecGetArray(x, &to));
  nlohmann::json row;
  row["setup_ms"] = timeOf([&] { solver.emplace("Trigon_Direct").factor(whole.view()); });
  row["refactor_ms"] = timeOf([&] { solver->factor(whole.view()); });
  row["solve_ms"] = timeOf([&] { solver->solve({from, whole.rows}, {to, whole.rows}); });
  call(VecRestoreArrayRead(b, &from));
  call(VecRestoreArray(x, &to));
  return row;
}

nlohmann::json timePetsc(const char* solver, Mat a, Vec b, Vec x) {
  const double before = residentBytes();
  petsc::Owned<Mat> factor;
  MatFactorInfo info;
  call(MatFactorInfoInitialize(&info));
  nlohmann::json row;
  row["setup_ms"] = timeOf([&] {
    Mat f = nullptr;
    factor.reset();
    call(MatGetFactor(a, solver, MAT_FACTOR_CHOLESKY, &f));
    factor.reset(f);
    call(MatCholeskyFactorSymbolic(f, a, nullptr, &info));
    call(MatCholeskyFactorNumeric(f, a, &info));
  });
  row["refactor_ms"] = timeOf([&] { call(MatCholeskyFactorNumeric(factor.get(), a, &info)); });
  MatInfo sizes;
  call(MatGetInfo(factor.get(), MAT_LOCAL, &sizes));
  row["peak_bytes"] = sizes.memory;
  double grown = residentBytes() - before;
  MPI_Allreduce(MPI_IN_PLACE, &grown, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD);
  row["resident_bytes"] = grown;
  row["solve_ms"] = timeOf([&] {
    call(MatSolve(factor.get(), b, x));
    PetscDeviceContext context = nullptr;
    call(PetscDeviceContextGetCurrentContext(&context));
    call(PetscDeviceContextSynchronize(context));
  });
  return row;
}

void run(int argc, char** argv) {
  if (argc < 3) throw InvalidArgument("Give a matrix and solver types.");
  const char* cache = std::getenv("TRIGON_MATRIX_CACHE");
  const Whole whole = gallery::load<PetscScalar>(argv[1], cache != nullptr ? cache : "");
  const petsc::Owned<Mat> plain(distribute(whole));
  std::array<char, 64> type{MATAIJ};
  PetscBool definite = PETSC_FALSE;
  call(PetscOptionsGetString(nullptr, nullptr, "-mat_type", type.data(), type.size(), nullptr));
  call(PetscOptionsGetBool(nullptr, nullptr, "-definite", &definite, nullptr));
  call(MatSetOption(plain.get(), std::is_same_v<PetscScalar, PetscReal> ? MAT_SYMMETRIC : MAT_HERMITIAN, PETSC_TRUE));
  Mat a = nullptr;
  call(MatConvert(plain.get(), type.data(), MAT_INITIAL_MATRIX, &a));
  call(MatSetOption(a, MAT_SPD, definite));
  Vec x = nullptr;
  Vec b = nullptr;
  call(MatCreateVecs(a, &x, &b));
  const std::array<petsc::Owned<Vec>, 2> vectors{petsc::Owned<Vec>(x), petsc::Owned<Vec>(b)};
  const petsc::Owned<Mat> owned(a);
  call(VecSetRandom(b, nullptr));
  int ranks = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  for (int k = 2; k < argc && argv[k][0] != '-'; ++k) {
    call(VecSet(x, 0));
    nlohmann::json row = std::string(argv[k]) == "core" ? timeCore(whole, b, x) : timePetsc(argv[k], a, b, x);
    row.update({{"matrix", gallery::shortName(argv[1])},
                {"solver", argv[k]},
                {"type", type.data()},
                {"ranks", ranks},
                {"backward_error", backwardError(a, x, b)}});
    call(PetscPrintf(PETSC_COMM_WORLD, "%s\n", row.dump().c_str()));
  }
}

}  // namespace
}  // namespace Trigon::benchmark

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  try {
    Trigon::benchmark::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "trigon-bench-petsc: " << error.what() << '\n';
    MPI_Abort(PETSC_COMM_WORLD, 2);
  }
  return PetscFinalize();
}
