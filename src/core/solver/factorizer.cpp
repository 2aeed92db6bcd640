#include "solver/factorizer.hpp"

#include "direct/safeguards/definite.hpp"
#include "direct/safeguards/pivoted.hpp"
#include "engine/inverse.hpp"
#include "runtime/staging.hpp"
#include "solver/single_factor.hpp"

namespace Trigon::core {
namespace {

template <class T>
constexpr bool isDouble = !std::is_same_v<T, SingleOf<T>>;

}  // namespace

template <class T>
Factorizer<T>::Factorizer(const Executor& executor, const AnalyzedPattern& analysis, const InputPattern& input,
                          Statistics& statistics)
    : analysis_(analysis),
      statistics_(statistics),
      direct_(method().info.kind == SolverInfo::Kind::direct),
      given_(executor, analysis.arrays->partition ? analysis.arrays->partition->interior : input,
             analysis.choice.options, direct_),
      ties_(executor, given_.pattern().rows) {
  if (const auto& partition = analysis.arrays->partition)
    schur_.emplace(executor, input, *partition, analysis.choice.options);
  if constexpr (isDouble<T>) {
    if (asksForSingleFactor(analysis.choice.options) && input.pattern.rows > 0) {
      single_ = std::make_shared<SingleFactor<T>>(given_, analysis, statistics);
      return;
    }
  }
  use(analysis.arrays->rowsWillMove ? Form::general : method().forms.front());
  if (method().coarse == CoarseUse::always) coarse_.emplace(numbers_->matrix, ties_);
}

template <class T>
void Factorizer<T>::use(Form form) {
  if (safeguards_ && numbers_->matrix.form() == form) return;
  const Options& options = analysis_.choice.options;
  safeguards_.reset();
  numbers_.emplace(given_, analysis_, direct_ ? preparationForSafeguards(form, options) : Preparation{}, statistics_);
  Engine<T>* engine = numbers_->engine.get();
  if (auto* pivoted = dynamic_cast<PivotedEngine<T>*>(engine)) {
    safeguards_ = std::make_unique<PivotedSafeguards<T>>(*pivoted, numbers_->matrix, options, statistics_);
  } else if (auto* definite = dynamic_cast<DirectEngine<T>*>(engine)) {
    safeguards_ = std::make_unique<DefiniteSafeguards<T>>(*definite, numbers_->matrix, options, statistics_,
                                                          method().forms.size() == 1);
  }
}

template <class T>
std::vector<Form> Factorizer<T>::candidates() const {
  const Survey& survey = given_.survey();
  // A failed attempt costs much, so where the survey cannot tell, the last factorization's form does.
  const Form last = safeguards_ ? numbers_->matrix.form() : Form::definite;
  const bool wasIndefinite =
      last == Form::hermitian && statistics_.inertia && statistics_.inertia->positive < statistics_.rows;
  const bool lastStillFits = last == Form::general || survey.gap(last) == Survey::Gap::rounding;
  std::vector<Form> forms;
  for (const Form form : method().forms) {
    if (form == Form::symmetric && !isComplex<T>) continue;
    const Survey::Gap gap = survey.gap(form);
    const bool asymmetric = gap == Survey::Gap::wide || (gap == Survey::Gap::unclear && lastStillFits && form < last);
    const bool indefinite = form == Form::definite && (survey.diagonalNotPositive || wasIndefinite);
    const bool unplanned = form == Form::definite && analysis_.arrays->rowsWillMove;
    const bool cannotBeSymmetric = !isComplex<T> || survey.symmetric == Survey::Gap::wide;
    const bool lastResort = form == method().forms.back() ||
                            (form == Form::hermitian && cannotBeSymmetric && !method().takes(Form::general));
    if (lastResort || !(asymmetric || indefinite || unplanned)) forms.push_back(form);
  }
  return forms;
}

template <class T>
void Factorizer<T>::factorFirstOf(const std::vector<Form>& forms) {
  std::optional<Failure> asymmetry;
  for (const Form form : forms) {
    try {
      use(form);
      safeguards_->factor();
      statistics_.method = form == Form::definite ? "Cholesky" : form == Form::general ? "LU" : "LDL";
      return;
    } catch (const MatrixError& error) {
      const Failure::Kind kind = error.failure().kind;
      const bool wrongForm = kind != Failure::Kind::singular;
      // The symmetry that holds for more rows is the one that was meant.
      if (kind == Failure::Kind::notHermitian && (!asymmetry || error.row() > asymmetry->row))
        asymmetry = error.failure();
      if (form != forms.back() && (wrongForm || form == Form::definite)) continue;
      if (!wrongForm) throw;
      Failure failure = kind == Failure::Kind::notHermitian ? *asymmetry : error.failure();
      failure.text += " Trigon_Direct takes any square matrix.";
      failure.raise();
    }
  }
}

template <class T>
void Factorizer<T>::factor(const void* values, Memory memory, const PatternView* pattern,
                           const NearNullSpace<T>& nearNullSpace) {
  if (schur_) {
    values = schur_->load(values, memory, std::exchange(pattern, nullptr));
    memory = given_.executor().memory();
    given_.lendMarginValues(schur_->marginValues());
  }
  given_.load(values, memory, pattern, [&] { return safeguards_ && safeguards_->workAhead(); });
  if (coarse_) coarse_->renew(nearNullSpace);
  if (given_.pattern().rows == 0) return;
  if (!direct_) {
    numbers_->matrix.update();
    numbers_->engine->factor();
    if (coarse_ && !analysis_.part && !collective()) coarse_->factor(statistics_);
    return;
  }
  if constexpr (isDouble<T>) {
    if (single_ && single_->tryToFactor()) return given_.endLoan(true);
  }
  factorInFull();
}

template <class T>
void Factorizer<T>::factorInFull() {
  single_.reset();
  owesFactor_ = true;
  const std::vector<Form> forms = candidates();
  factorFirstOf(forms);
  // The matrix may have become definite again.
  if (const auto& inertia = statistics_.inertia;
      forms.front() == Form::hermitian && inertia && inertia->positive == statistics_.rows) {
    if (const std::vector<Form> now = candidates(); now != forms) factorFirstOf(now);
  }
  given_.endLoan(safeguards_->readsMatrix());
  owesFactor_ = false;
}

template <class T>
void Factorizer<T>::makeFitFor(Use use) {
  if (single_ || owesFactor_) factorInFull();
  owesFactor_ = true;
  if (use >= Use::pattern && prepared().boundary() != nullptr) {
    if (!method().takes(Form::general)) {
      owesFactor_ = false;
      throw InvalidState(method().info.name +
                         " has set boundary rows apart, so its factor is not the whole matrix's. Use Trigon_Direct.");
    }
    factorFirstOf({Form::general});
  }
  auto* pivoted = dynamic_cast<PivotedEngine<T>*>(&engine());
  if (pivoted != nullptr && pivoted->tighten(use == Use::diagonal || use == Use::pattern)) safeguards_->factor();
  owesFactor_ = false;
}

template <class T>
void Factorizer<T>::connect(const PatternView& coupling, const void* values, Halo<T> halo) {
  if (!coarse_) return;
  const auto sum = halo.sum;
  agreeOnFailure(sum, [&] { ties_.connect(coupling, values, std::move(halo)); });
  coarse_->renew({});
  coarse_->factor(statistics_);
}

template <class T>
bool Factorizer<T>::solve(DenseView<const T> b, DenseView<T> x, bool adjoint) {
  if constexpr (isDouble<T>) {
    if (single_ && b.data == x.data) {
      b = vectorsIn(given_.executor(), keptB_, b.rows, b.columns).readOnly();
      copyColumns(given_.executor(), vectorsIn(given_.executor(), keptB_, b.rows, b.columns), x);
    }
    if (single_ && single_->tryToSolve(b, x, adjoint)) return true;
  }
  if (single_ || owesFactor_) factorInFull();
  if (safeguards_) return safeguards_->solve(b, x, adjoint);
  if (coarse_) coarse_->factor(statistics_);
  TwoLevel<T> preconditioner(numbers_->engine.get(), coarse_ ? &*coarse_ : nullptr);
  applyInverse(preconditioner, numbers_->matrix, b, x, adjoint);
  return true;
}

template <class T>
std::vector<int> Factorizer<T>::ownPermutation() const {
  if constexpr (isDouble<T>) {
    if (single_) return single_->ownPermutation();
  }
  return numbers_ && numbers_->engine ? numbers_->engine->ownPermutation() : std::vector<int>();
}

#define INSTANTIATE(T) template class Factorizer<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
