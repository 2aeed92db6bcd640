// trigon-solve: rank 0 reads the system and deals out its rows, all ranks solve, and rank 0 checks and reports.
#include <Tpetra_Core.hpp>
#include <array>
#include <cmath>
#include <list>
#include <utility>

#include "Trigon/Register.hpp"
#include "tools/driver/methods.hpp"
#include "tools/driver/problem.hpp"
#include "tools/io/matrix_market.hpp"
#include "trilinos/compatibility.hpp"

namespace Trigon::driver {
namespace {

using mpi::Communicator;

/// The route on which rank 0 deals out an array, of which this rank gets `count` items.
mpi::Route dealing(const Communicator& comm, std::int64_t count) { return comm.routeTo(0, count).reversed(); }

template <class Scalar>
tpetra::LocalRows<Scalar> dealRows(const Communicator& comm, const io::Matrix<Scalar>& a, int rows) {
  std::vector<int> lengths(a.rows);
  for (int row = 0; row < a.rows; ++row) lengths[row] = a.offsets[row + 1] - a.offsets[row];
  tpetra::LocalRows<Scalar> local;
  for (const int length : comm.send(dealing(comm, rows), lengths.data())) {
    local.offsets.push_back(local.offsets.back() + length);
  }
  const mpi::Route entries = dealing(comm, static_cast<std::int64_t>(local.offsets.back()));
  const std::vector<int> columns = comm.send(entries, a.columns.data());
  local.columns.assign(columns.begin(), columns.end());
  local.values = comm.send(entries, a.values.data());
  return local;
}

template <class Scalar>
io::Vectors<Scalar> sendColumns(const Communicator& comm, const mpi::Route& route, const io::Vectors<Scalar>& vectors,
                                int columns) {
  io::Vectors<Scalar> received{static_cast<int>(route.arriving()), columns};
  comm.together([&] { received.values.resize(route.arriving() * columns); });
  for (std::ptrdiff_t j = 0; j < columns; ++j) {
    comm.send(route, vectors.values.data() + j * vectors.rows, received.values.data() + j * received.rows);
  }
  return received;
}

template <class Scalar>
using Outputs = std::vector<std::pair<std::string, io::Vectors<Scalar>>>;

/// None takes its place until all are written.
template <class Scalar>
void write(const Outputs<Scalar>& outputs) {
  std::list<io::FileWriter> files;
  for (const auto& [path, vectors] : outputs) io::writeVectors(files.emplace_back(path), vectors);
  for (io::FileWriter& file : files) file.commit();
}

template <class Scalar>
void run(const Communicator& comm, const Request& request, const Settings& settings, Input input, Report& report) {
  using Objects = tpetra::TpetraObjects<Scalar>;
  const io::Vectors<double> points = std::move(input.coordinates);
  System<Scalar> system;
  system.schurRows = std::move(input.schurRows);
  std::size_t schurRows = system.schurRows.size();
  comm.broadcast(0, schurRows);
  system.schurRows.resize(schurRows);
  comm.broadcastBytes(0, system.schurRows.data(), schurRows * sizeof(std::int64_t));
  Problem<Scalar> problem;
  comm.together([&] {
    if (comm.rank() == 0) problem = Problem<Scalar>(std::move(input));
  });
  report.scalar = io::isComplex<Scalar> ? "complex" : "real";
  report.rows = problem.a.rows;
  report.entries = problem.a.entries();
  report.rightHandSides = problem.b.columns;
  comm.broadcast(0, report.rows);
  comm.broadcast(0, report.rightHandSides);

  // No node is parted between ranks.
  std::array<int, 2> shape{points.columns > 0 ? points.rows : problem.a.rows, points.columns};
  comm.broadcast(0, shape);
  const auto [nodeCount, axes] = shape;
  const tpetra::MapPointer nodes = tpetra::uniformMap(nodeCount, Tpetra::getDefaultComm());
  const tpetra::MapPointer map =
      nodeCount == report.rows
          ? nodes
          : tpetra::consecutiveMap(adapters::localSize(*nodes) * (report.rows / nodeCount), nodes->getComm());
  const mpi::Route rows = dealing(comm, adapters::localSize(*map));
  report.time("distribute", [&] {
    system.a = Objects::matrix({map}, dealRows(comm, problem.a, adapters::localSize(*map)));
    system.b = Objects::vectors(map, sendColumns(comm, rows, problem.b, report.rightHandSides));
    system.x = Objects::vectors(map, isBelosCg(request.solver)
                                         ? sendColumns(comm, rows, problem.initialGuess(), report.rightHandSides)
                                         : io::Vectors<Scalar>{0, report.rightHandSides});
  });
  if (axes > 0) {
    system.coordinates = tpetra::TpetraObjects<double>::vectors(
        nodes, sendColumns(comm, dealing(comm, adapters::localSize(*nodes)), points, axes));
  }
  io::Vectors<Scalar> x;
  system.residual = [&] {
    x = sendColumns(comm, rows.reversed(), Objects::localPart(*system.x), report.rightHandSides);
    comm.together([&] {
      if (comm.rank() == 0) report.errors = problem.errorsOf(x);
    });
    comm.broadcast(0, report.errors);
    return report.errors.residual;
  };
  if (!request.inverseDiagonal.empty()) system.inverseDiagonal = Objects::vectors(map, {0, 1});
  solveSystem(system, request, settings, report);

  report.errors = {NAN, NAN};
  if (request.solves()) system.residual();
  if (!report.failure.empty()) return;
  if (request.solves() && std::isnan(report.errors.backward)) throw InvalidArgument("The solution is not finite.");
  if (report.errors.backward > report.allowed.backward || report.errors.residual > report.allowed.residual) {
    report.failure = "returned a wrong answer";
    return;
  }
  Outputs<Scalar> outputs;
  if (!request.output.empty()) outputs.emplace_back(request.output, std::move(x));
  if (!request.inverseDiagonal.empty())
    outputs.emplace_back(request.inverseDiagonal,
                         sendColumns(comm, rows.reversed(), Objects::localPart(*system.inverseDiagonal), 1));
  if (const auto size = static_cast<int>(schurRows); size > 0)
    outputs.emplace_back(request.schur, io::Vectors<Scalar>{size, size, std::move(system.schur)});
  comm.together([&] {
    if (comm.rank() == 0 && !outputs.empty()) report.time("write", [&] { write(outputs); });
  });
}

ExitStatus serve(const Communicator& comm, const Request& request) {
  Settings settings(request, comm, isMethod);
  // The reader mirrors the triangle, since the check of the answer needs both.
  const bool impliedTriangle = settings.takeFlag("One triangle", methodsInUse(request, settings));
  Report report{request.gallery.empty() ? request.matrix : request.gallery};
  report.ranks = comm.size();
  Input input;
  comm.together([&] {
    if (comm.rank() == 0) report.time("read", [&] { input = readInput(request, impliedTriangle); });
  });
  for (const std::string& warning : input.warnings) printError("warning: " + warning, false);
  try {
    if (!comm.any(input.isComplex())) {
      run<double>(comm, request, settings, std::move(input), report);
    } else {
#ifdef HAVE_TPETRA_INST_COMPLEX_DOUBLE
      run<io::Complex>(comm, request, settings, std::move(input), report);
#else
      throw InvalidArgument("The system is complex, and this Trilinos was built without std::complex<double>.");
#endif
    }
  } catch (const Error& error) {
    // Files count from 1.
    Failure failure = error.failure();
    if (failure.row >= 0) ++failure.row;
    if (failure.column >= 0) ++failure.column;
    failure.raise();
  }
  comm.together([&] {
    if (comm.rank() == 0) printReport(report, request.json);
  });
  return report.failure.empty() ? solved : notConverged;
}

/// Whether all ranks get here within a few seconds.
bool allRanksArrive(MPI_Comm comm) {
  constexpr double patience = 5;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm, &request);
  int arrived = 0;
  for (const double end = MPI_Wtime() + patience; arrived == 0 && MPI_Wtime() < end;) {
    MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
  }
  return arrived != 0;
}

ExitStatus start(int argc, char** argv) {
  const Communicator comm(MPI_COMM_WORLD);
  Request request;
  MPI_Comm failures = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &failures);
  try {
    if (!parseCommandLine(argc, argv, comm.rank() == 0, request)) return solved;
    registerSolvers();
    return serve(comm, request);
  } catch (const std::exception& error) {
    // Stock Trilinos, and the inner solvers of its Schwarz method, may throw on some ranks and leave the rest waiting.
    const bool everywhere = allRanksArrive(failures);
    if (comm.rank() == 0 || !everywhere) printError(messageOf(error), request.json && comm.rank() == 0);
    if (!everywhere) MPI_Abort(MPI_COMM_WORLD, refused);
  }
  return refused;
}

}  // namespace
}  // namespace Trigon::driver

int main(int argc, char** argv) {
  // Kokkos would take --help and other arguments for its own.
  int nameOnly = 1;
  std::array<char*, 2> name{argv[0], nullptr};
  char** arguments = name.data();
  int provided = 0;
  MPI_Init_thread(&nameOnly, &arguments, MPI_THREAD_FUNNELED, &provided);
  int status = 0;
  {
    const Tpetra::ScopeGuard tpetra(&nameOnly, &arguments);
    status = Trigon::driver::start(argc, argv);
  }
  MPI_Finalize();
  return status;
}
