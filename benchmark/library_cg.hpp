// The peer of Trigon_CG: the usual loop of cuSPARSE and cuBLAS calls.
#pragma once

#include <cublas_v2.h>

#include <limits>

#include "engine/engine.hpp"
#include "harness.hpp"
#include "vendor/cusparse_support.hpp"

namespace Trigon::benchmark {

template <class Scalar>
class LibraryCg {
 public:
  using T = core::KernelOf<Scalar>;
  using Real = core::RealOf<Scalar>;

  /// Makes the handles and vectors, which an application has anyway.
  explicit LibraryCg(System<Scalar>& system) : system_(system), rows_(system.host.rows) {
    const core::Executor& executor = system.executor;
    for (core::Array<T>* vector : {&r_, &z_, &p_, &q_}) vector->reserve(executor, rows_);
    check(cublasCreate(blas_.reset()));
    check(cusparseCreate(sparse_.reset()));
    const auto a = system.a();
    check(cusparseCreateCsr(a_.reset(), rows_, rows_, a.pattern.entries, const_cast<void*>(a.pattern.offsets.data()),
                            const_cast<int*>(a.pattern.columns), const_cast<Scalar*>(a.values), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    check(cusparseCreateDnVec(pVector_.reset(), rows_, p_.data(), type));
    check(cusparseCreateDnVec(qVector_.reset(), rows_, q_.data(), type));
    std::size_t bytes = 0;
    product(cusparseSpMV_bufferSize, &bytes);
    product(cusparseSpMV_preprocess, buffer_.reserve(executor, bytes));
  }

  /// Solves from zero, and returns the iterations. Gives up after `milliseconds`, and then returns -1.
  int solve(core::Engine<T>* preconditioner, double tolerance, int mostIterations, double milliseconds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double, std::milli>(milliseconds);
    const core::Executor& executor = system_.executor;
    T* x = reinterpret_cast<T*>(system_.x(1).data);
    executor.fillBytes(x, 0, r_.bytes());
    p_.fillBytes(0);
    executor.copy(r_.data(), executor.memory(), system_.b(1).data, executor.memory(), r_.bytes());
    const T* z = preconditioner != nullptr ? z_.data() : r_.data();
    Real squares = dot(r_.data(), r_.data());
    const double target = tolerance * tolerance * squares;
    Real rho = 1;
    int iterations = 0;
    for (; squares > target && iterations < mostIterations; ++iterations) {
      if (std::chrono::steady_clock::now() > deadline) return -1;
      if (preconditioner != nullptr) preconditioner->solve({r_.data(), rows_}, {z_.data(), rows_});
      const Real rhoBefore = std::exchange(rho, preconditioner != nullptr ? dot(r_.data(), z) : squares);
      const T beta = rho / rhoBefore;
      check(cublasScalEx(blas_, rows_, &beta, type, p_.data(), type, 1, type));
      axpy(1, z, p_.data());
      product(cusparseSpMV, buffer_.data());
      const Real alpha = rho / dot(p_.data(), q_.data());
      axpy(alpha, p_.data(), x);
      axpy(-alpha, q_.data(), r_.data());
      squares = dot(r_.data(), r_.data());
    }
    return iterations;
  }

 private:
  static constexpr cudaDataType_t type = core::TypeMap<Scalar>::dataType;

  static void check(cusparseStatus_t status) { core::check(status, "running CG"); }
  static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
      throw DeviceError(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
  }

  template <class Routine, class Last>
  void product(Routine routine, Last last) {
    const T one(1);
    const T zero(0);
    check(routine(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_, pVector_, &zero, qVector_, type,
                  CUSPARSE_SPMV_ALG_DEFAULT, last));
  }

  Real dot(const T* x, const T* y) {
    Scalar result;
    check(cublasDotcEx(blas_, rows_, x, type, 1, y, type, 1, &result, type, type));
    return std::real(result);
  }

  void axpy(Real factor, const T* x, T* y) {
    const T alpha = factor;
    check(cublasAxpyEx(blas_, rows_, &alpha, type, x, type, 1, y, type, 1, type));
  }

  System<Scalar>& system_;
  int rows_;
  core::Array<T> r_, z_, p_, q_;
  core::Array<char> buffer_;
  core::Owned<cublasHandle_t, cublasDestroy_v2> blas_;
  core::Owned<cusparseHandle_t, cusparseDestroy> sparse_;
  core::SparseMatrix a_;
  core::DenseVector pVector_, qVector_;
};

}  // namespace Trigon::benchmark
