#include "trilinos/parameters.hpp"

#include <BelosTypes.hpp>
#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>

#include "Trigon/core/errors.hpp"
#include "trilinos/names.hpp"

namespace Trigon::adapters {
namespace {

using Teuchos::getValue;

/// Whether two edits or fewer, letter case aside, turn one word into the other.
bool isNear(std::string_view a, std::string_view b) {
  std::vector<std::size_t> distances(b.size() + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::size_t diagonal = std::exchange(distances[0], i + 1);
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (core::equalIgnoringCase(a.substr(i, 1), b.substr(j, 1)) ? 0 : 1);
      diagonal = std::exchange(distances[j + 1], std::min({replaced, distances[j] + 1, distances[j + 1] + 1}));
    }
  }
  return distances.back() <= 2;
}

core::OptionValue toOption(const Teuchos::ParameterEntry& entry, const std::string& key, const std::string& owner) {
  if (entry.isType<bool>()) return getValue<bool>(entry);
  if (entry.isType<int>()) return getValue<int>(entry);
  if (entry.isType<Belos::MsgType>()) return static_cast<int>(getValue<Belos::MsgType>(entry));
  if (entry.isType<float>()) return double{getValue<float>(entry)};
  if (entry.isType<double>()) return getValue<double>(entry);
  if (entry.isType<std::string>()) return getValue<std::string>(entry);
  if (entry.isType<Teuchos::Array<int>>()) return getValue<Teuchos::Array<int>>(entry).toVector();
  throw InvalidArgument("The option \"" + key + "\" of " + owner + " cannot have the type " +
                        entry.getAny().typeName() + ".");
}

void collect(const Teuchos::ParameterList& list, const std::string& owner, const OptionTable& table,
             OtherKeys otherKeys, core::Options& given) {
  std::vector<const Teuchos::ParameterList*> sublists;
  for (auto item = list.begin(); item != list.end(); ++item) {
    const std::string& key = list.name(item);
    const Teuchos::ParameterEntry& entry = list.entry(item);
    const auto inTable = [&](auto matches) {
      return std::any_of(table.begin(), table.end(), [&](const auto& spec) { return matches(spec.name, key); });
    };
    if (key == coordinatesKey || key == nullspaceKey) continue;
    if (!entry.isList()) {
      if (inTable(std::equal_to<>())) {
        given[key] = toOption(entry, key, owner);
      } else if (otherKeys == OtherKeys::refuse || inTable(isNear)) {
        given[key] = {};  // for resolveOptions to name
      }
    } else if (key == "Amesos2" || isNameOf(key, owner)) {
      sublists.push_back(&list.sublist(key));
    } else if (isNear(key, owner)) {
      throw InvalidArgument(std::string("The sublist \"").append(key).append("\" should be named ").append(owner));
    }
  }
  for (const Teuchos::ParameterList* sublist : sublists) collect(*sublist, owner, table, OtherKeys::refuse, given);
}

template <class Value>
const Value& toTeuchos(const Value& value) {
  return value;
}

Teuchos::Array<int> toTeuchos(const std::vector<int>& values) { return {values}; }

}  // namespace

core::Options readParameters(const Teuchos::ParameterList& list, const std::string& owner, const OptionTable& table,
                             OtherKeys otherKeys, core::Options given) {
  collect(list, owner, table, otherKeys, given);
  const core::Options resolved = core::resolveOptions(owner, table, given);
  for (auto& [key, value] : given) value = resolved.at(key);
  return given;
}

Teuchos::ParameterList toParameters(const std::string& owner, const OptionTable& table, const core::Options& given) {
  Teuchos::ParameterList list(owner);
  const core::Options values = selectOptions(owner, table, given);
  for (const core::OptionSpec& spec : table) {
    std::string documentation = spec.description;
    const char* separator = !documentation.empty() && documentation.back() == '.' ? " One of: " : ". One of: ";
    for (const std::string& choice : spec.choices) documentation.append(std::exchange(separator, ", ")).append(choice);
    std::visit([&](const auto& value) { list.set(spec.name, toTeuchos(value), documentation); }, values.at(spec.name));
  }
  return list;
}

core::Options selectOptions(const std::string& owner, const OptionTable& table, const core::Options& given) {
  core::Options selected;
  for (const core::OptionSpec& spec : table) {
    if (const auto found = given.find(spec.name); found != given.end()) selected.insert(*found);
  }
  return core::resolveOptions(owner, table, selected);
}

}  // namespace Trigon::adapters
