#include "Trigon/core/options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "Trigon/core/errors.hpp"

namespace Trigon::core {
namespace {

constexpr std::array<const char*, std::variant_size_v<OptionValue>> typeNames{"a bool", "an int", "a double",
                                                                              "a string", "an array of int"};

std::string quoted(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "\"" : ", \"") + word + '"';
  return text;
}

OptionValue resolve(const std::string& owner, const OptionSpec& spec, OptionValue value) {
  const std::string subject = "The option \"" + spec.name + "\" of " + owner;
  if (std::holds_alternative<double>(spec.defaultValue) && std::holds_alternative<int>(value)) {
    value = static_cast<double>(std::get<int>(value));
  }
  if (value.index() != spec.defaultValue.index()) {
    throw InvalidArgument(subject + " takes " + typeNames[spec.defaultValue.index()] + ", not " +
                          typeNames[value.index()] + ".");
  }
  const auto* whole = std::get_if<int>(&value);
  const auto* real = std::get_if<double>(&value);
  const bool negative = whole != nullptr && *whole < 0 && std::get<int>(spec.defaultValue) >= 0;
  if (negative || (real != nullptr && (*real < 0 || !std::isfinite(*real)))) {
    throw InvalidArgument(subject + " must be finite and not negative.");
  }
  if (spec.choices.empty()) return value;
  const auto& word = std::get<std::string>(value);
  for (const std::string& choice : spec.choices) {
    if (equalIgnoringCase(choice, word)) return choice;
  }
  throw InvalidArgument(subject + " cannot be \"" + word + "\". Its choices are " + quoted(spec.choices) + ".");
}

}  // namespace

bool equalIgnoringCase(std::string_view a, std::string_view b) {
  // Not std::tolower, whose answer depends on the application's locale.
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](char x, char y) { return lower(x) == lower(y); });
}

bool isSetTo(const Options& options, const std::string& key, const OptionValue& value) {
  const auto found = options.find(key);
  return found != options.end() && found->second == value;
}

Options resolveOptions(const std::string& owner, const std::vector<OptionSpec>& table, const Options& given) {
  Options resolved;
  std::vector<std::string> names;
  for (const OptionSpec& spec : table) {
    const auto found = given.find(spec.name);
    resolved[spec.name] = found == given.end() ? spec.defaultValue : resolve(owner, spec, found->second);
    names.push_back(spec.name);
  }
  const auto unknown =
      std::find_if(given.begin(), given.end(), [&](const auto& option) { return resolved.count(option.first) == 0; });
  if (unknown != given.end()) {
    throw InvalidArgument(owner + " has no option \"" + unknown->first + "\". Its options are " + quoted(names) + ".");
  }
  return resolved;
}

}  // namespace Trigon::core
