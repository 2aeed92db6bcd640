#include "petsc/options.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "Trigon/core/errors.hpp"
#include "petsc/calls.hpp"

namespace Trigon::petsc {
namespace {

std::string asWord(std::string text) {
  for (char& c : text) c = c == ' ' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// Between PetscOptionsBegin and PetscOptionsEnd, whose variable PETSc's macros expect under this name.
template <class Items>
void readOption(Items PetscOptionsObject,  // NOLINT(readability-identifier-naming)
                const std::string& key, const core::OptionSpec& spec, core::OptionValue& value) {
  const char* text = spec.description.c_str();
  if (bool* flag = std::get_if<bool>(&value)) {
    PetscBool given = *flag ? PETSC_TRUE : PETSC_FALSE;
    call(PetscOptionsBool(key.c_str(), text, "", given, &given, nullptr));
    *flag = given == PETSC_TRUE;
  } else if (int* count = std::get_if<int>(&value)) {
    PetscInt given = *count;
    call(PetscOptionsInt(key.c_str(), text, "", given, &given, nullptr));
    *count = static_cast<int>(std::clamp<PetscInt64>(given, INT_MIN, INT_MAX));
  } else if (double* number = std::get_if<double>(&value)) {
    auto given = static_cast<PetscReal>(*number);
    call(PetscOptionsReal(key.c_str(), text, "", given, &given, nullptr));
    *number = given;
  } else if (std::string* choice = std::get_if<std::string>(&value)) {
    std::vector<std::string> words(spec.choices.size());
    std::transform(spec.choices.begin(), spec.choices.end(), words.begin(), asWord);
    std::vector<const char*> list(words.size());
    std::transform(words.begin(), words.end(), list.begin(), [](const std::string& word) { return word.c_str(); });
    PetscInt index = std::find(spec.choices.begin(), spec.choices.end(), *choice) - spec.choices.begin();
    call(PetscOptionsEList(key.c_str(), text, "", list.data(), list.size(), list[index], &index, nullptr));
    *choice = spec.choices[index];
  }  // A permutation is too long for the database.
}

PetscErrorCode readAll(PetscObject object, const std::string& stem, const std::vector<core::OptionSpec>& table,
                       core::Options& options) {
  const char* prefix = nullptr;
  call(PetscObjectGetOptionsPrefix(object, &prefix));
  const std::string title = "Trigon options, from " + asWord(table.front().name);  // -help shows a title once
  PetscOptionsBegin(PetscObjectComm(object), prefix, title.c_str(), "");
  for (const core::OptionSpec& spec : table)
    readOption(PetscOptionsObject, "-" + stem + "_" + asWord(spec.name), spec, options[spec.name] = spec.defaultValue);
  PetscOptionsEnd();
  return {};
}

}  // namespace

core::Options readOptions(PetscObject object, const std::string& stem, const std::vector<core::OptionSpec>& table) {
  core::Options options;
  call(readAll(object, stem, table, options));
  return core::resolveOptions("-" + stem, table, options);
}

void viewOptions(PetscViewer viewer, const std::string& description, const core::Options& options) {
  PetscBool ascii = PETSC_FALSE;
  call(PetscObjectTypeCompare(objectOf(viewer), PETSCVIEWERASCII, &ascii));
  if (ascii == PETSC_FALSE) return;
  call(PetscViewerASCIIPrintf(viewer, "  %s\n", description.c_str()));
  for (const auto& option : options) {
    std::visit(
        [&](const auto& value) {
          if constexpr (!std::is_same_v<decltype(value), const std::vector<int>&>) {
            std::ostringstream text;
            text << asWord(option.first) << ": " << std::boolalpha << value;
            call(PetscViewerASCIIPrintf(viewer, "    %s\n", text.str().c_str()));
          }
        },
        option.second);
  }
}

}  // namespace Trigon::petsc
