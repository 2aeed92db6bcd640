#include "direct/spread/crew.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace Trigon::core {

Report Report::of(const Executor& executor, std::int64_t wantedBytes) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return {true, std::hash<std::string>()(executor.onGpu() ? executor.gpuIdentity() : host.data()),
          core::freeBytes(executor, wantedBytes)};
}

void Crew::together(const std::function<void()>& step) const {
  if (size() == 1) return step();
  struct Outcome {
    bool failed;
    Failure::Kind kind;
    std::array<char, 240> text;
  };
  Outcome outcome{};
  if (const std::optional<Failure> failure = Failure::of(step)) {
    outcome = {true, failure->kind, {}};
    failure->message().copy(outcome.text.data(), outcome.text.size() - 1);
  }
  const std::vector<Outcome> all = collect(outcome);
  const auto first = std::find_if(all.begin(), all.end(), [](const Outcome& one) { return one.failed; });
  if (first != all.end()) outcome = *first;
  tell(&outcome);
  if (outcome.failed) Failure{outcome.kind, outcome.text.data()}.raise();
}

void dismiss(Ranks& ranks) {
  Command command;
  Crew(&ranks).tell(&command);
}

}  // namespace Trigon::core
