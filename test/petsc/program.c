// A PETSc program that knows nothing of Trigon. Each case chooses by option, checks the answer against a known one, and
// checks PETSc's log for Trigon's steps. -base_type says where the matrices live.
#include <petscksp.h>

#define EXPECT(condition) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, "Failed: %s", #condition)

enum { side = 20, rows = 2 * side * side };
static char baseType[64] = MATAIJ;

typedef struct {
  PetscScalar shift;  // of the diagonal
  PetscReal wind;
  PetscBool floating;
} Model;

#ifdef PETSC_USE_COMPLEX
#define PHASE PETSC_i
#else
#define PHASE 0
#endif

// Two coupled fields on a grid, with blocks that are not symmetric. The first of several ranks has no rows.
static PetscErrorCode fill(Mat a, Model model) {
  PetscInt first, end;
  PetscCall(MatGetOwnershipRange(a, &first, &end));
  for (PetscInt i = first; i < end; ++i) {
    const PetscInt point = i / 2, steps[] = {-2 * side, -3, -2, -1, 1, 2, 3, 2 * side};
    PetscScalar diagonal = model.shift;
    for (int k = 0; k < 8; ++k) {
      const PetscInt j = i + steps[k], low = PetscMin(i, j);
      if (j < 0 || j >= rows || (PetscAbsInt(steps[k]) == 3 && low % 2 == 1)) continue;
      const PetscReal weight = 1 + (PetscReal)(low % 3) / 4;
      diagonal += weight;
      PetscCall(MatSetValue(a, i, j, -weight + (j > i ? model.wind : 0), INSERT_VALUES));
    }
    PetscCall(MatSetValue(a, i, i, diagonal + (model.floating || point % side > 0 ? 0 : 1), INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode create(MatType type, Model model, Mat* a) {
  PetscMPIInt rank, size;
  PetscBool half;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  const PetscInt own = size == 1 ? rows : rank == 0 ? 0 : rank == 1 ? rows - 100 * (size - 2) : 100;
  PetscCall(MatCreate(PETSC_COMM_WORLD, a));
  PetscCall(MatSetSizes(*a, own, own, rows, rows));
  PetscCall(MatSetBlockSize(*a, 2));
  PetscCall(MatSetType(*a, type));
  PetscCall(MatSetUp(*a));
  PetscCall(PetscStrcmp(type, MATSBAIJ, &half));
  if (half) PetscCall(MatSetOption(*a, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
  return fill(*a, model);
}

/// How often a step of Trigon's has run on any rank.
static int runs(const char* step) {
  PetscLogEvent event = -1;
  PetscEventPerfInfo info = {0};
  if (PetscLogEventGetId(step, &event) == 0 && event >= 0)
    PetscCallAbort(PETSC_COMM_SELF, PetscLogEventGetPerfInfo(0, event, &info));
  MPI_Allreduce(MPI_IN_PLACE, &info.count, 1, MPI_INT, MPI_MAX, PETSC_COMM_WORLD);
  return info.count;
}

/// Each solver has a prefix of its own, which stands for @ in the options.
static PetscErrorCode solverFor(Mat a, const char* options, KSP* ksp) {
  static int count = 0;
  char prefix[16], all[1024] = "";
  PetscCall(PetscSNPrintf(prefix, sizeof prefix, "s%d_", ++count));
  for (const char* c = options; *c != 0; ++c) {
    const char one[] = {*c, 0};
    PetscCall(PetscStrlcat(all, *c == '@' ? prefix : one, sizeof all));
  }
  PetscCall(PetscOptionsInsertString(NULL, all));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(KSPSetOptionsPrefix(*ksp, prefix));
  PetscCall(KSPSetOperators(*ksp, a, a));
  PetscCall(KSPSetTolerances(*ksp, 1e-13, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  return KSPSetFromOptions(*ksp);
}

static PetscErrorCode attempt(KSP ksp, PetscBool transposed, PetscReal* error, KSPConvergedReason* reason) {
  Mat a;
  MatNullSpace nullSpace;
  Vec x, b, expected;
  PetscCall(KSPGetOperators(ksp, &a, NULL));
  PetscCall(MatGetNullSpace(a, &nullSpace));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecDuplicate(x, &expected));
  PetscCall(VecSetRandom(expected, NULL));
  if (nullSpace) PetscCall(MatNullSpaceRemove(nullSpace, expected));
  PetscCall((transposed ? MatMultTranspose : MatMult)(a, expected, b));
  const PetscErrorCode code = (transposed ? KSPSolveTranspose : KSPSolve)(ksp, b, x);
  if (code != 0) return code;
  PetscCall(KSPGetConvergedReason(ksp, reason));
  if (*reason > 0) {
    PetscCall(VecAXPY(x, -1, expected));
    PetscCall(VecNorm(x, NORM_INFINITY, error));
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  return VecDestroy(&expected);
}

static PetscErrorCode expectSolved(KSP ksp, PetscBool transposed) {
  PetscReal error = 1;
  KSPConvergedReason reason;
  const int before = runs("TrigonSolve");
  PetscCall(attempt(ksp, transposed, &error, &reason));
  EXPECT(reason > 0);
  EXPECT(error < 1e-8);
  EXPECT(runs("TrigonSolve") > before);
  return 0;
}

static PetscErrorCode expectManySolved(KSP ksp, Mat a) {
  Mat x, b, expected;
  PetscInt own;
  PetscReal error;
  VecType vectors;
  PetscCall(MatGetLocalSize(a, &own, NULL));
  PetscCall(MatGetVecType(a, &vectors));
#if PETSC_VERSION_GE(3, 20, 0)
  PetscCall(
      MatCreateDenseFromVecType(PETSC_COMM_WORLD, vectors, own, PETSC_DECIDE, rows, 19, PETSC_DECIDE, NULL, &expected));
#else
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, own, PETSC_DECIDE, rows, 19, NULL, &expected));
#endif
  PetscCall(MatSetRandom(expected, NULL));
  PetscCall(MatMatMult(a, expected, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &b));
  PetscCall(MatDuplicate(b, MAT_DO_NOT_COPY_VALUES, &x));
  const int before = runs("TrigonSolve");
  PetscCall(KSPMatSolve(ksp, b, x));
  EXPECT(runs("TrigonSolve") == before + 1);
  PetscCall(MatAXPY(x, -1, expected, SAME_NONZERO_PATTERN));
  PetscCall(MatNorm(x, NORM_INFINITY, &error));
  EXPECT(error < 1e-9);
  PetscCall(MatDestroy(&x));
  PetscCall(MatDestroy(&b));
  return MatDestroy(&expected);
}

#define DIRECT(pc) "-@ksp_type preonly -@pc_type " pc " -@pc_factor_mat_solver_type trigon "

static PetscErrorCode solveOnce(MatType type, Model model, const char* options) {
  Mat a;
  KSP ksp;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s: %s\n", type, options));
  PetscCall(create(type, model, &a));
  if (model.floating && strstr(options, "gamg") == NULL) {
    MatNullSpace constants;
    PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
    PetscCall(MatSetNullSpace(a, constants));
    PetscCall(MatNullSpaceDestroy(&constants));
  }
  PetscCall(solverFor(a, options, &ksp));
  PetscCall(expectSolved(ksp, PETSC_FALSE));
  if (model.wind != 0) PetscCall(expectSolved(ksp, PETSC_TRUE));
  PetscCall(KSPDestroy(&ksp));
  return MatDestroy(&a);
}

static PetscErrorCode everyRoute(void) {
  const Model definite = {0}, indefinite = {-1.1 + PHASE}, windy = {PHASE, 0.5}, floating = {0, 0, PETSC_TRUE};
  const MatType types[] = {baseType, MATMPIAIJ, MATBAIJ, MATSBAIJ};
  for (int t = 0; t < 4; ++t) {
    PetscCall(solveOnce(types[t], definite, DIRECT("cholesky")));
    PetscCall(solveOnce(types[t], indefinite, DIRECT("cholesky")));
    if (t < 3) PetscCall(solveOnce(types[t], windy, DIRECT("lu")));
    PetscCall(solveOnce(types[t], definite, "-@ksp_type cg -@pc_type icc -@pc_factor_mat_solver_type trigon"));
    PetscCall(solveOnce(types[t], definite, "-@ksp_type trigoncg"));
  }
  PetscCall(solveOnce(baseType, definite, "-@ksp_type trigoncg -@pc_type jacobi -@ksp_trigoncg_gather always"));
  PetscCall(solveOnce(baseType, indefinite, DIRECT("cholesky") "-@mat_trigon_gather never"));
  PetscCall(solveOnce(baseType, windy, DIRECT("lu") "-@mat_trigon_gather never -@mat_trigon_factor_precision single"));
  PetscCall(solveOnce(baseType, windy, "-@pc_type asm -@sub_pc_type lu -@sub_pc_factor_mat_solver_type trigon"));
  PetscCall(solveOnce(MATAIJ, definite,
                      "-@pc_type gamg -@mg_coarse_pc_type cholesky -@mg_coarse_pc_factor_mat_solver_type trigon"));
  PetscCall(solveOnce(baseType, floating, DIRECT("cholesky")));
  PetscCall(solveOnce(baseType, floating, "-@ksp_type cg -@pc_type lu -@pc_factor_mat_solver_type trigon"));
  return solveOnce(baseType, floating, "-@ksp_type trigoncg");
}

static PetscErrorCode newValuesKeepTheAnalysisAndFailuresPass(void) {
  Mat a, factor;
  KSP ksp;
  PC pc;
  PetscInt negative, zero, positive;
  PetscReal error;
  KSPConvergedReason reason;
  PCFailedReason failure;
  PetscCall(create(baseType, (Model){0}, &a));
  PetscCall(solverFor(a, DIRECT("cholesky"), &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  const int analyses = runs("TrigonAnalyze");
  PetscCall(expectSolved(ksp, PETSC_FALSE));
  PetscCall(expectManySolved(ksp, a));

  // The least eigenvalue of a floating grid is zero, and the next is far from it.
  PetscCall(fill(a, (Model){-1e-3, 0, PETSC_TRUE}));
  PetscCall(expectSolved(ksp, PETSC_FALSE));
  PetscCall(PCFactorGetMatrix(pc, &factor));
  PetscCall(MatGetInertia(factor, &negative, &zero, &positive));
  EXPECT(negative == 1 && zero == 0 && positive == rows - 1);

  PetscCall(fill(a, (Model){0, 0, PETSC_TRUE}));
  PetscCall(attempt(ksp, PETSC_FALSE, &error, &reason));
  PetscCall(PCGetFailedReason(pc, &failure));
  EXPECT(reason == KSP_DIVERGED_PC_FAILED && failure == PC_FACTOR_NUMERIC_ZEROPIVOT);
  PetscCall(fill(a, (Model){1}));
  PetscCall(expectSolved(ksp, PETSC_FALSE));
  EXPECT(runs("TrigonAnalyze") == analyses + 1);

  PetscCall(MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(MatSetValue(a, 0, rows - 1, 0.25, INSERT_VALUES));
  PetscCall(MatSetValue(a, rows - 1, 0, 0.25, INSERT_VALUES));
  PetscCall(fill(a, (Model){1}));
  PetscCall(expectSolved(ksp, PETSC_FALSE));
  PetscCall(KSPDestroy(&ksp));
  return MatDestroy(&a);
}

static PetscErrorCode cgKeepsPetscsBooks(void) {
  Mat a;
  KSP ksp;
  PetscInt iterations, recorded;
  const PetscReal* history;
  PetscReal error;
  KSPConvergedReason reason;
  PetscCall(create(baseType, (Model){0}, &a));
  PetscCall(solverFor(a, "-@ksp_type trigoncg", &ksp));
  PetscCall(KSPSetResidualHistory(ksp, NULL, PETSC_DECIDE, PETSC_TRUE));
  const int setUps = runs("TrigonFactor");
  PetscCall(expectSolved(ksp, PETSC_FALSE));
  PetscCall(expectSolved(ksp, PETSC_FALSE));
  EXPECT(runs("TrigonFactor") == setUps + 1);
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(KSPGetResidualHistory(ksp, &history, &recorded));
  EXPECT(recorded == iterations + 1 && history[iterations] < 1e-12 * history[0]);
  for (PetscInt k = 0; k < recorded; ++k) EXPECT(history[k] > 0);
  PetscCall(fill(a, (Model){2}));
  PetscCall(expectSolved(ksp, PETSC_FALSE));
  PetscCall(KSPSetTolerances(ksp, 1e-13, PETSC_DEFAULT, PETSC_DEFAULT, 2));
  PetscCall(attempt(ksp, PETSC_FALSE, &error, &reason));
  EXPECT(reason == KSP_DIVERGED_ITS);
  PetscCall(fill(a, (Model){-100}));
  PetscCall(attempt(ksp, PETSC_FALSE, &error, &reason));
  EXPECT(reason == KSP_DIVERGED_INDEFINITE_MAT);
  PetscCall(KSPDestroy(&ksp));
  return MatDestroy(&a);
}

static PetscErrorCode theCoarseLevelTakesTheNearNullSpace(const char* options) {
  Mat a;
  KSP ksp;
  Vec useless;
  MatNullSpace space;
  PetscInt iterations[2];
  PetscCall(create(baseType, (Model){0}, &a));
  PetscCall(MatCreateVecs(a, &useless, NULL));
  PetscCall(VecSetRandom(useless, NULL));
  PetscCall(VecShift(useless, -0.5 - 0.5 * PHASE));
  PetscCall(VecNormalize(useless, NULL));
  for (int constant = 0; constant < 2; ++constant) {
    PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, (PetscBool)constant, 1 - constant, &useless, &space));
    PetscCall(MatSetNearNullSpace(a, space));
    PetscCall(MatNullSpaceDestroy(&space));
    PetscCall(solverFor(a, options, &ksp));
    PetscCall(expectSolved(ksp, PETSC_FALSE));
    PetscCall(KSPGetIterationNumber(ksp, &iterations[constant]));
    PetscCall(KSPDestroy(&ksp));
  }
  EXPECT(iterations[1] < iterations[0]);
  PetscCall(VecDestroy(&useless));
  return MatDestroy(&a);
}

static PetscErrorCode expectError(Model model, const char* options, PetscErrorCode expected) {
  Mat a;
  KSP ksp;
  PetscReal error;
  KSPConvergedReason reason;
  PetscCall(create(baseType, model, &a));
  PetscCall(solverFor(a, options, &ksp));
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  const PetscErrorCode code = attempt(ksp, PETSC_FALSE, &error, &reason);
  PetscCall(PetscPopErrorHandler());
  PetscCheck(code == expected, PETSC_COMM_SELF, PETSC_ERR_PLIB, "%s gave the code %d", options, code);
  PetscCall(KSPDestroy(&ksp));
  return MatDestroy(&a);
}

static PetscErrorCode stockStaysTheDefault(void) {
  Mat a, factor;
  MatSolverType type;
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, 1, 1, 1, NULL, &a));
  PetscCall(MatGetFactor(a, NULL, MAT_FACTOR_LU, &factor));
  PetscCall(MatFactorGetSolverType(factor, &type));
  EXPECT(strcmp(type, MATSOLVERPETSC) == 0);
  PetscCall(MatDestroy(&factor));
  return MatDestroy(&a);
}

static PetscErrorCode expectSame(Vec x, Vec expected) {
  PetscReal error;
  PetscCall(VecAXPY(x, -1, expected));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  EXPECT(error < 1e-9);
  return 0;
}

// With Schur rows, the solve goes through PETSc's own factor of the complement, and so checks that.
static PetscErrorCode halvesAndSchurComplements(MatFactorType type, PetscBool schur) {
  Mat a, factor;
  Vec x, y, b, expected;
  IS set;
  MatFactorInfo info;
  PetscMPIInt size;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  if (schur && size > 1) return 0;
  Model model = {0, type == MAT_FACTOR_LU ? 0.5 : 0};
  PetscCall(create(baseType, model, &a));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecDuplicate(x, &y));
  PetscCall(VecDuplicate(x, &expected));
  PetscCall(VecSetRandom(expected, NULL));
  PetscCall(MatFactorInfoInitialize(&info));
  PetscCall(MatGetFactor(a, "trigon", type, &factor));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, 70, rows - 3, -11, &set));
  if (schur) PetscCall(MatFactorSetSchurIS(factor, set));
  PetscCall(type == MAT_FACTOR_LU ? MatLUFactorSymbolic(factor, a, NULL, NULL, &info)
                                  : MatCholeskyFactorSymbolic(factor, a, NULL, &info));
  for (int round = 0; round < 2; ++round) {
    model.shift = round;
    PetscCall(fill(a, model));
    PetscCall(MatMult(a, expected, b));
    PetscCall(type == MAT_FACTOR_LU ? MatLUFactorNumeric(factor, a, &info)
                                    : MatCholeskyFactorNumeric(factor, a, &info));
    PetscCall(schur ? MatSolve(factor, b, x) : MatForwardSolve(factor, b, y));
    if (!schur) PetscCall(MatBackwardSolve(factor, y, x));
    PetscCall(expectSame(x, expected));
  }
  PetscCall(ISDestroy(&set));
  Vec vectors[] = {x, y, b, expected};
  for (int k = 0; k < 4; ++k) PetscCall(VecDestroy(&vectors[k]));
  PetscCall(MatDestroy(&factor));
  return MatDestroy(&a);
}

static PetscErrorCode run(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscLogDefaultBegin());
  PetscCall(PetscOptionsGetString(NULL, NULL, "-base_type", baseType, sizeof baseType, NULL));
  PetscCall(stockStaysTheDefault());
  PetscCall(everyRoute());
  PetscCall(newValuesKeepTheAnalysisAndFailuresPass());
  for (int k = 0; k < 4; ++k)
    PetscCall(halvesAndSchurComplements(k % 2 == 0 ? MAT_FACTOR_LU : MAT_FACTOR_CHOLESKY, (PetscBool)(k / 2)));
  PetscCall(cgKeepsPetscsBooks());
  PetscCall(theCoarseLevelTakesTheNearNullSpace("-@ksp_type trigoncg -@ksp_trigoncg_preconditioner trigon_twolevel"));
  PetscCall(theCoarseLevelTakesTheNearNullSpace(
      "-@ksp_type cg -@pc_type icc -@pc_factor_mat_solver_type trigon -@mat_trigon_solver trigon_twolevel"));
  // Last, since PETSc leaves its events open after an error.
  PetscCall(expectError((Model){0, 0.5}, DIRECT("cholesky"), PETSC_ERR_ARG_WRONG));
  PetscCall(
      expectError((Model){0, 0, PETSC_TRUE}, DIRECT("lu") "-@ksp_error_if_not_converged", PETSC_ERR_MAT_LU_ZRPVT));
  PetscCall(expectError((Model){0}, DIRECT("lu") "-@mat_trigon_refinement_steps -1", PETSC_ERR_ARG_WRONG));
  PetscCall(expectError((Model){0}, DIRECT("icc") "-@pc_factor_levels 1", PETSC_ERR_ARG_WRONG));
  PetscCall(expectError((Model){0}, "-@ksp_type trigoncg -@pc_type sor", PETSC_ERR_ARG_WRONG));
  return PetscFinalize();
}

// One of PETSc's codes is the status of a skipped test.
int main(int argc, char** argv) {
  if (run(argc, argv) != 0) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  return EXIT_SUCCESS;
}
