// What lies behind an Analysis, and the numbers that each of its users adds.
#pragma once

#include <memory>

#include "solver/placed.hpp"
#include "solver/registry.hpp"
#include "sparse/partition.hpp"

namespace Trigon::core {

/// A method with its resolved options.
struct Choice {
  Choice(const Method& method, const Options& given)
      : method(method),
        options(resolveOptions(method.info.name, method.info.options, given)),
        device(method.device(options)) {}

  const Method& method;
  const Options options;
  const std::string device;
};

struct AnalyzedPattern {
  struct Arrays {
    Arrays(const Executor& executor, const PatternView& view, const Choice& choice, Usage usage);

    InputPattern input;
    std::optional<Partition> partition;  ///< whose interior the plan is for
    bool rowsWillMove = false;           ///< see Usage
    Statistics statistics;
    std::unique_ptr<const Plan> plan;  ///< null without rows, or if the method has none
  };

  /// With `ownVectors`, they will be where the work runs, as CG's are. A batch has a number of `copies`.
  AnalyzedPattern(const Choice& choice, const PatternView& view, Placement placement, int scalarBytes,
                  bool ownVectors = false, int copies = 0);

  /// For the executor of a user of this analysis.
  std::string device() const { return arrays.executor().onGpu() ? "cuda" : "host"; }
  Placement beside(Placement placement) const {
    if (arrays.executor().onGpu()) placement.gpu = arrays.executor().gpu();
    return placement;
  }

  /// The caller's, if the analysis is on the host.
  PatternView pattern() const {
    const InputPattern& input = arrays->input;
    return {input.pattern.rows, static_cast<std::int64_t>(input.columns().size()), input.offsets().data(),
            input.columns().data()};
  }

  const Choice choice;
  const Memory vectors;
  const bool part;
  const bool waitsForGpu;  ///< see late_start.hpp
  Placed<Arrays> arrays;
};

/// The prepared matrix and the engine of one user of an analysis. All arguments must outlive them.
template <class T>
struct Numbers {
  Numbers(const Matrix<T>& given, const AnalyzedPattern& analysis, Preparation preparation, Statistics& statistics)
      : matrix(given, {preparation.form, preparation.rescale, preparation.emptyRows, analysis.part}) {
    statistics = analysis.arrays->statistics;
    if (const Plan* plan = analysis.arrays->plan.get()) {
      engine =
          std::get<Makers<T>>(analysis.choice.method.makers).engine(*plan, matrix, analysis.choice.options, statistics);
    }
  }

  PreparedMatrix<T> matrix;
  std::unique_ptr<Engine<T>> engine;
};

}  // namespace Trigon::core
