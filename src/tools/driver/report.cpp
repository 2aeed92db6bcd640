#include "tools/driver/report.hpp"

#include <unistd.h>

#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

namespace Trigon::driver {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* wipeLine = "\r\033[K";

void print(const Json& object) { std::cout << object.dump(2, ' ', false, Json::error_handler_t::replace) << '\n'; }

template <class Value>
Json orNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json orNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json toJson(const core::Inertia& inertia) {
  return {{"positive", inertia.positive},
          {"negative", inertia.negative},
          {"zero", inertia.zero},
          {"certain", inertia.certain}};
}

Json toJson(const Report& report) {
  Json seconds = Json::object();
  for (const auto& [step, time] : report.seconds) seconds[step] = time;
  const std::complex<double> phase = report.determinant.value_or(core::LogDeterminant()).phase;
  return {{"matrix", report.matrix},
          {"scalar", report.scalar},
          {"rows", report.rows},
          {"entries", report.entries},
          {"right_hand_sides", report.rightHandSides},
          {"ranks", report.ranks},
          {"solver", report.solver},
          {"preconditioner", orNull(report.preconditioner)},
          {"method", orNull(report.method)},
          {"device", report.device},
          {"description", orNull(report.description)},
          {"converged", report.failure.empty()},
          {"iterations", report.iterations},
          {"backward_error", report.errors.backward},
          {"factor_entries", orNull(report.factorEntries)},
          {"factor_flops", orNull(report.factorFlops)},
          {"peak_bytes", orNull(report.peakBytes)},
          {"condition_estimate", orNull(report.conditionEstimate)},
          {"rank", orNull(report.rank)},
          {"inertia", report.inertia ? toJson(*report.inertia) : Json()},
          {"log_determinant", report.determinant ? Json(report.determinant->logModulus) : Json()},
          {"determinant_phase", !report.determinant       ? Json()
                                : report.scalar == "real" ? Json(phase.real())
                                                          : Json{phase.real(), phase.imag()}},
          {"shift", orNull(report.shift)},
          {"coarse_rows", orNull(report.coarseRows)},
          {"seconds", seconds}};
}

std::ostream& line(const char* label) { return std::cout << std::left << std::setw(16) << label; }

void printText(const Report& report) {
  std::cout.precision(3);
  line("matrix") << report.matrix << ": " << report.rows << " rows, " << report.entries << " entries, " << report.scalar
                 << '\n';
  line("solver") << report.solver << (report.preconditioner.empty() ? "" : " with ") << report.preconditioner << '\n';
  line("device") << report.device << ", " << report.ranks << (report.ranks == 1 ? " rank\n" : " ranks\n");
  if (!report.description.empty()) line("details") << report.description << '\n';
  if (report.iterations > 0) line("iterations") << report.iterations << '\n';
  if (!std::isnan(report.errors.backward)) line("backward error") << report.errors.backward << '\n';
  line("seconds");
  const char* separator = "";
  for (const auto& [phase, time] : report.seconds) std::cout << std::exchange(separator, ", ") << phase << ' ' << time;
  std::cout << '\n';
}

}  // namespace

void printReport(const Report& report, bool json) {
  json ? print(toJson(report)) : printText(report);
  if (!std::cout.flush()) Failure{Failure::Kind::other, "The report could not be written to standard output."}.raise();
  if (!report.failure.empty()) printError("Not solved: " + report.solver + " " + report.failure + ".", false);
}

std::string messageOf(const std::exception& error) {
  std::string message = error.what();
  const std::size_t preamble = message.rfind("Throw test that evaluated to true:");
  if (const std::size_t end = message.find("\n\n", preamble); end != std::string::npos) message.erase(0, end + 2);
  message.erase(message.find_last_not_of('\n') + 1);
  return message;
}

void printError(const std::string& message, bool json) {
  std::cerr << "trigon-solve: " << message << '\n';
  if (json) print({{"error", message}});
}

ProgressLine::~ProgressLine() {
  if (shown_) std::cerr << wipeLine;
}

void ProgressLine::show(const core::CgProgress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_ || isatty(STDERR_FILENO) == 0) return;
  next_ = now + std::chrono::milliseconds(200);
  shown_ = true;
  std::cerr << wipeLine << "right-hand side " << progress.column + 1 << ", iteration " << progress.iterations
            << ", residual " << std::setprecision(2) << progress.residual;
}

}  // namespace Trigon::driver
