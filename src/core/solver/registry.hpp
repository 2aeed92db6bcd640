// From a name to its method.
#pragma once

#include <algorithm>
#include <memory>
#include <tuple>

#include "engine/engine.hpp"
#include "iterative/cg/escalation.hpp"

namespace Trigon::core {

template <class T>
struct Makers {
  /// Null for a preconditioner that CG applies by itself.
  std::unique_ptr<Engine<T>> (*engine)(const Plan&, PreparedMatrix<T>&, const Options&, Statistics&);
  /// CG around that engine, which is null without rows.
  std::unique_ptr<Iteration<T>> (*iteration)(LinearSystem<T>&, Engine<T>*);
};

struct Method {
  SolverInfo info;
  /// Null as the engines' makers are.
  std::unique_ptr<const Plan> (*plan)(const Pattern&, const Options&, const Usage&, Statistics&);
  std::tuple<Makers<float>, Makers<double>, Makers<Complex<float>>, Makers<Complex<double>>> makers;
  std::vector<Form> forms{Form::definite};  ///< that it can factor, the cheapest first
  const char* hostAlternative = nullptr;    ///< for an engine that needs a GPU, the one to use without
  CoarseUse coarse = CoarseUse::never;

  bool takes(Form form) const { return std::find(forms.begin(), forms.end(), form) != forms.end(); }
  /// The value for Executor's `device`, perhaps "auto". Throws DeviceError if it needs a GPU and will not get one.
  std::string device(const Options& options) const;
};

// Both throw InvalidArgument, with the names that there are, if there is no such method.
const Method& requireFactorization(std::string_view name);
const Method& requireCgPreconditioner(std::string_view name);

}  // namespace Trigon::core
