// cuDSS 1.0 or later, at its best: told the form of the matrix, with its own ordering on all threads.
#include <cudss.h>

#include <array>
#include <stdexcept>

#include "direct_solver.hpp"

namespace Trigon::benchmark {
namespace {

void require(cudssStatus_t status) {
  if (status != CUDSS_STATUS_SUCCESS) throw std::runtime_error("cuDSS status " + std::to_string(status));
}

using MatrixHandle = std::unique_ptr<cudssMatrix, decltype(&cudssMatrixDestroy)>;

template <class Scalar>
class Cudss final : public DirectSolver {
 public:
  Cudss(System<Scalar>& system, core::Form form, CudssSetting setting, const Task& task)
      : system_(system), rows_(system.host.rows / task.members) {
    require(cudssCreate(&handle_));
    require(cudssSetThreadingLayer(handle_, TRIGON_CUDSS_THREADING_LAYER));
    require(cudssConfigCreate(&config_));
    if (setting != CudssSetting::defaults) set(CUDSS_CONFIG_ND_NLEVELS, 14);
    if (setting == CudssSetting::deepWithoutMatching) set(CUDSS_CONFIG_MATCHING_ALG, CUDSS_MATCHING_ALG_NONE);
    constexpr bool complex = core::isComplex<Scalar>;
    constexpr std::array types{complex ? CUDSS_MTYPE_HPD : CUDSS_MTYPE_SPD,
                               complex ? CUDSS_MTYPE_HERMITIAN : CUDSS_MTYPE_SYMMETRIC, CUDSS_MTYPE_SYMMETRIC,
                               CUDSS_MTYPE_GENERAL};
    require(cudssDataCreate(handle_, &data_));
    if (task.members > 1) set(CUDSS_CONFIG_UBATCH_SIZE, task.members);
    if (task.deviceBytes > 0) {
      set(CUDSS_CONFIG_HYBRID_MEMORY_MODE, 1);
      set(CUDSS_CONFIG_HYBRID_DEVICE_MEMORY_LIMIT, static_cast<std::int64_t>(task.deviceBytes));
    }
    if (const int size = task.complement.rows; size > 0) {
      set(CUDSS_CONFIG_SCHUR_MODE, 1);
      schurRows_.resize(rows_);
      std::fill(schurRows_.end() - size, schurRows_.end(), 1);
      require(cudssDataSet(handle_, data_, CUDSS_DATA_USER_SCHUR_INDICES, schurRows_.data(), rows_ * sizeof(int)));
      cudssMatrix_t complement = nullptr;
      require(cudssMatrixCreateDn(&complement, size, size, size, task.complement.data, type, CUDSS_LAYOUT_COL_MAJOR));
      complement_.reset(complement);
    }
    const auto [pattern, values] = system.a();
    cudssMatrix_t a = nullptr;
    require(cudssMatrixCreateCsr(&a, rows_, rows_, pattern.entries / task.members, pattern.offsets.data(), nullptr,
                                 pattern.columns, values, CUDA_R_32I, CUDA_R_32I, type,
                                 types.at(static_cast<int>(form)), CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO));
    a_.reset(a);
    useColumns(1);
  }
  Cudss(const Cudss&) = delete;
  Cudss& operator=(const Cudss&) = delete;
  ~Cudss() override {
    cudssDataDestroy(handle_, data_);
    cudssConfigDestroy(config_);
    cudssDestroy(handle_);
  }

  void analyze() override { execute(CUDSS_PHASE_ANALYSIS); }
  void factor() override {
    execute(factored_ ? CUDSS_PHASE_REFACTORIZATION : CUDSS_PHASE_FACTORIZATION);
    factored_ = true;
    cudssMatrix_t complement = complement_.get();
    std::size_t written = 0;
    if (complement != nullptr)
      require(cudssDataGet(handle_, data_, CUDSS_DATA_SCHUR_MATRIX, &complement, sizeof(cudssMatrix_t), &written));
  }
  void solve(int columns) override {
    if (columns != columns_) useColumns(columns);
    execute(CUDSS_PHASE_SOLVE);
  }

  bool refineMore() override {
    set(CUDSS_CONFIG_IR_N_STEPS, ++steps_);
    return true;
  }

  Json facts() const override {
    std::string version;
    for (const libraryPropertyType property : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
      int number = 0;
      require(cudssGetProperty(property, &number));
      version += (version.empty() ? "" : ".") + std::to_string(number);
    }
    return {{"version", version},
            {"refinement_steps", steps_},
            {"factor_entries", query<std::int64_t>(CUDSS_DATA_LU_NNZ)},
            {"peak_bytes", query<std::array<std::int64_t, 16>>(CUDSS_DATA_MEMORY_ESTIMATES)[1]}};
  }

 private:
  static constexpr cudaDataType_t type = core::TypeMap<Scalar>::dataType;

  void execute(int phase) { require(cudssExecute(handle_, phase, config_, data_, a_.get(), x_.get(), b_.get())); }

  template <class Value>
  void set(cudssConfigParam_t what, Value value) {
    require(cudssConfigSet(config_, what, &value, sizeof(value)));
  }

  template <class Value>
  Value query(cudssDataParam_t what) const {
    Value value{};
    std::size_t written = 0;
    require(cudssDataGet(handle_, data_, what, &value, sizeof(value), &written));
    return value;
  }

  void useColumns(int columns) {
    const auto wrap = [&](const Scalar* data) {
      cudssMatrix_t matrix = nullptr;
      require(cudssMatrixCreateDn(&matrix, rows_, columns, rows_, data, type, CUDSS_LAYOUT_COL_MAJOR));
      return matrix;
    };
    b_.reset(wrap(system_.b(columns).data));
    x_.reset(wrap(system_.x(columns).data));
    columns_ = columns;
  }

  System<Scalar>& system_;
  int rows_;  ///< of one member
  std::vector<int> schurRows_;
  MatrixHandle complement_{nullptr, cudssMatrixDestroy};
  cudssHandle_t handle_ = nullptr;
  cudssConfig_t config_ = nullptr;
  cudssData_t data_ = nullptr;
  MatrixHandle a_{nullptr, cudssMatrixDestroy}, b_{nullptr, cudssMatrixDestroy}, x_{nullptr, cudssMatrixDestroy};
  int columns_ = 0, steps_ = 0;
  bool factored_ = false;
};

}  // namespace

template <class Scalar>
std::unique_ptr<DirectSolver> makeCudss(System<Scalar>& system, core::Form form, CudssSetting setting,
                                        const Task& task) {
  return std::make_unique<Cudss<Scalar>>(system, form, setting, task);
}

#define INSTANTIATE(Scalar) \
  template std::unique_ptr<DirectSolver> makeCudss(System<Scalar>&, core::Form, CudssSetting, const Task&);
TRIGON_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace Trigon::benchmark
