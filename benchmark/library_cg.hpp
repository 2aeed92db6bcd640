// The peers of Trigon_CG: loops of cuSPARSE and cuBLAS calls.
#pragma once

#include <cublas_v2.h>

#include <limits>

#include "engine/engine.hpp"
#include "harness.hpp"
#include "jacobi_steps.hpp"
#include "runtime/cuda_check.hpp"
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
    scalars_.reserve(executor, 8);
    inverse_.reserve(executor, rows_);
    check(cudaStreamCreate(stream_.reset()));
    std::size_t bytes = 0;
    product(cusparseSpMV_bufferSize, &bytes);
    product(cusparseSpMV_preprocess, buffer_.reserve(executor, bytes));
  }

  /// Solves from zero, and returns the iterations. Gives up after `milliseconds`, and then returns -1.
  int solve(core::Engine<T>* preconditioner, double tolerance, int mostIterations, double milliseconds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double, std::milli>(milliseconds);
    T* x = start();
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

  /// The same with Jacobi's preconditioner, its scalars on the device, and ten iterations to a graph. The first call
  /// records the graph, and the object then serves only this loop.
  int solveByGraph(double tolerance, int mostIterations) {
    const core::Executor gpu("cuda", {stream_});
    if (graph_ == nullptr) record(gpu);
    const auto a = system_.a();
    start();
    JacobiSteps<T>::invertDiagonal(gpu, a.pattern, reinterpret_cast<const T*>(a.values), inverse_.data());
    dotInto(r_.data(), r_.data(), squaresAt);
    dotInto(r_.data(), r_.data(), rhoAt);  // any number, since p is zero
    const auto squares = [&] { return core::realPart(gpu.read(scalars_.data() + squaresAt)); };
    const double target = tolerance * tolerance * squares();
    int iterations = 0;
    for (; iterations < mostIterations && (iterations == 0 || squares() > target); iterations += perGraph)
      check(cudaGraphLaunch(graph_, stream_));
    return iterations;
  }

 private:
  static constexpr int perGraph = 10;
  enum Place { rhoAt, curvatureAt = 2, squaresAt, quotientAt, oneAt = 6 };

  /// Returns x.
  T* start() {
    const core::Executor& executor = system_.executor;
    T* x = reinterpret_cast<T*>(system_.x(1).data);
    executor.fillBytes(x, 0, r_.bytes());
    p_.fillBytes(0);
    executor.copy(r_.data(), executor.memory(), system_.b(1).data, executor.memory(), r_.bytes());
    return x;
  }

  void record(const core::Executor& gpu) {
    const T one(1);
    T* scalars = scalars_.data();
    T* x = start();
    gpu.copy(scalars + oneAt, gpu.memory(), &one, core::Memory::host, sizeof(T));
    check(cublasSetStream(blas_, stream_));
    check(cublasSetPointerMode(blas_, CUBLAS_POINTER_MODE_DEVICE));
    check(cublasSetWorkspace(blas_, workspace_.reserve(system_.executor, 4 << 20), 4 << 20));
    check(cusparseSetStream(sparse_, stream_));
    const auto add = [&](int factor, const T* from, T* to) {
      check(cublasAxpyEx(blas_, rows_, scalars + factor, type, from, type, 1, to, type, 1, type));
    };
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed));
    for (int k = 0; k < perGraph; ++k) {
      const int rho = rhoAt + (k + 1) % 2;
      JacobiSteps<T>::multiply(gpu, rows_, inverse_.data(), r_.data(), z_.data());
      dotInto(r_.data(), z_.data(), rho);
      JacobiSteps<T>::divide(gpu, scalars + rho, scalars + rhoAt + k % 2, scalars + quotientAt);
      check(cublasScalEx(blas_, rows_, scalars + quotientAt, type, p_.data(), type, 1, type));
      add(oneAt, z_.data(), p_.data());
      product(cusparseSpMV, buffer_.data());
      dotInto(p_.data(), q_.data(), curvatureAt);
      JacobiSteps<T>::divide(gpu, scalars + rho, scalars + curvatureAt, scalars + quotientAt);
      add(quotientAt, p_.data(), x);
      add(quotientAt + 1, q_.data(), r_.data());
    }
    dotInto(r_.data(), r_.data(), squaresAt);
    core::Owned<cudaGraph_t, cudaGraphDestroy> recorded;
    check(cudaStreamEndCapture(stream_, recorded.reset()));
    check(cudaGraphInstantiate(graph_.reset(), recorded));
  }

  void dotInto(const T* x, const T* y, int place) {
    check(cublasDotcEx(blas_, rows_, x, type, 1, y, type, 1, scalars_.data() + place, type, type));
  }

  static constexpr cudaDataType_t type = core::TypeMap<Scalar>::dataType;

  static void check(cudaError_t status) { core::check(status, "running CG"); }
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
  core::Array<T> r_, z_, p_, q_, inverse_, scalars_;
  core::Array<char> buffer_, workspace_;
  core::Owned<cudaStream_t, cudaStreamDestroy> stream_;
  core::Owned<cudaGraphExec_t, cudaGraphExecDestroy> graph_;
  core::Owned<cublasHandle_t, cublasDestroy_v2> blas_;
  core::Owned<cusparseHandle_t, cusparseDestroy> sparse_;
  core::SparseMatrix a_;
  core::DenseVector pVector_, qVector_;
};

}  // namespace Trigon::benchmark
