#include "direct/spread/share.hpp"

namespace Trigon::core {

class Helper::Implementation {
 public:
  explicit Implementation(Placement placement) : placement_(placement), crew_(placement.ranks) {}
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;
  ~Implementation() { drop(); }

  void serve() {
    for (Command command; crew_.tell(&command), command.kind != Command::Kind::dismiss;) {
      // Rank 0 has the same failure, and decides what follows.
      static_cast<void>(Failure::of([&] { obey(command); }));
    }
  }

 private:
  void obey(const Command& command) {
    const char* device = command.onGpu ? "cuda" : "host";
    if (command.kind == Command::Kind::report) {
      drop();
      Report report;
      static_cast<void>(Failure::of([&] {
        const Executor executor(device, placement_);
        // A rank that may never work gets no context.
        const WorkScope scope(command.bytes > 0 ? executor : Executor::host());
        report = Report::of(executor, command.bytes);
      }));
      crew_.collect(report);
      return;
    }
    if (command.kind == Command::Kind::plan) {
      crew_.together([&] { executor_.emplace(device, placement_); });
    } else if (!share_) {
      crew_.together([] { throw InvalidState("A rank has lost its part of the factor. Analyze again."); });
    }
    const WorkScope scope(*executor_);
    if (command.kind != Command::Kind::plan) return share_->obey(command);
    const auto make = command.complex ? (command.single ? makeShare<Complex<float>> : makeShare<Complex<double>>)
                                      : (command.single ? makeShare<float> : makeShare<double>);
    share_ = make(*executor_, crew_, command);
  }

  template <class T>
  static std::unique_ptr<AnyShare> makeShare(const Executor& executor, Crew crew, const Command& command) {
    return std::make_unique<Share<T>>(executor, crew, command, typename Share<T>::Source());
  }

  void drop() {
    if (!executor_) return;
    executor_->detach();
    const WorkScope scope(*executor_);
    share_.reset();
  }

  const Placement placement_;
  const Crew crew_;
  std::optional<Executor> executor_;
  std::unique_ptr<AnyShare> share_;
};

Helper::Helper(Placement placement) : implementation_(std::make_unique<Implementation>(placement)) {}
Helper::Helper(Helper&& other) noexcept = default;
Helper& Helper::operator=(Helper&& other) noexcept = default;
Helper::~Helper() = default;

void Helper::serve() { implementation_->serve(); }

}  // namespace Trigon::core
