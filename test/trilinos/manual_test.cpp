// The manual's parameter tables are those of the code, and its snippets are those of files that the tests build.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "trilinos/named_solver.hpp"

namespace Trigon::test {
namespace {

const std::filesystem::path root = TRIGON_SOURCE_DIR;

std::string read(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// A row for each parameter, but for those that `known` has just as they are.
std::string rowsOf(const Teuchos::ParameterList& list, const std::string& known) {
  std::string rows;
  for (const auto& item : list) {
    const Teuchos::ParameterEntry& entry = item.second;
    std::ostringstream row;
    row << "| `" << item.first << "` | " << entry.getAny().typeName() << " | `";
    if (entry.isType<double>()) {
      row << Teuchos::getValue<double>(entry);
    } else {
      row << std::boolalpha << entry.getAny();
    }
    row << "` | " << entry.docString() << " |\n";
    if (known.find(row.str()) == std::string::npos) rows += row.str();
  }
  return rows;
}

// Each parameter stands once, under the first solver that has it. The page's head says who shares whose.
TEST(Manual, ListsEveryParameter) {
  const std::filesystem::path path = root / "docs/parameters.md";
  const std::string page = read(path);
  std::vector<std::string> names = adapters::allNames();
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return name.rfind("Trigon_", 0) == 0 && !adapters::isCg(name); });
  std::string tables;
  for (const std::string& name : names) {
    const std::string rows =
        rowsOf(adapters::makeNamedSolver<double>(name, adapters::Judge::solver)->validParameters(), tables);
    if (rows.empty()) continue;
    const std::string table = "\n## " + name + "\n\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n" + rows;
    tables += table;
    EXPECT_NE((page + "\n").find(table + "\n"), std::string::npos)
        << "With TRIGON_UPDATE_MANUAL=1 this test writes:" << table;
  }
  if (std::getenv("TRIGON_UPDATE_MANUAL") != nullptr)
    std::ofstream(path) << page.substr(0, page.find("\n## ")) << tables;
}

TEST(Manual, QuotesItsSnippets) {
  std::vector<std::filesystem::path> pages{root / "README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(root / "docs")) pages.push_back(entry.path());
  int snippets = 0;
  for (const auto& page : pages) {
    std::istringstream lines(read(page));
    std::string previous;
    for (std::string line; std::getline(lines, line); previous = line) {
      if (line != "```cpp" && line != "```cmake") continue;
      ++snippets;
      ASSERT_EQ(previous.rfind("<!-- ", 0), 0) << page << ": a snippet needs <!-- FILE --> above it";
      const std::string source = read(root / previous.substr(5, previous.size() - 9));
      while (std::getline(lines, line) && line != "```") {
        line.erase(0, line.find_first_not_of(' '));
        EXPECT_NE(source.find(line), std::string::npos)
            << page << " has a line that " << previous << " lacks: " << line;
      }
    }
  }
  EXPECT_GT(snippets, 0);
}

}  // namespace
}  // namespace Trigon::test
