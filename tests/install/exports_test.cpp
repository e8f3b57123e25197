#include <filesystem>
#include <set>

#include "helpers.hpp"
#include "slice/syntax/lexer.hpp"

namespace whittle::testing {
namespace {

/// The demangled names of the functions that a library defines outright.
std::set<std::string> functions_of(const std::string& library, bool exported_only) {
  std::vector<std::string> command{"nm", "-C", "--defined-only", program_path("../" + library)};
  if (exported_only) command.emplace_back("-D");
  const std::string listing = run_process(command).output;
  std::set<std::string> names;
  for (const std::string_view line : split(listing, '\n')) {
    if (contains(line, " T ") || (exported_only && contains(line, " W ")))
      names.emplace(line.substr(line.find(' ') + 3));
  }
  return names;
}

TEST(SharedLibrary, ExportsWhatThePublicHeadersDeclareAndNoMore) {
  std::set<std::string, std::less<>> declared;
  for (const auto& header : std::filesystem::directory_iterator(source_path("include/whittle"))) {
    const std::string text = read_file(header.path());
    for (const std::string_view line : split(text, '\n')) {
      // What starts a line is at namespace scope.
      const std::vector<slice::Lexeme> words = slice::lex(before(before(line, "("), " {"));
      if ((line.starts_with("class ") || line.starts_with("struct ")) && !line.ends_with(';'))
        declared.emplace(words[1].text);
      if (!line.starts_with(' ') && !words.empty() && contains(line, "(")) declared.emplace(words.back().text);
    }
  }
  const auto is_public = [&declared](std::string_view name) {
    const std::string_view path = before(before(after(name, "whittle::"), "("), "[");
    return name.starts_with("whittle::") && declared.contains(before(path, "::")) && !contains(after(path, "::"), "::");
  };
  const std::set<std::string> exported = functions_of("libwhittle.so", true);
  ASSERT_GT(exported.size(), 50);
  for (const std::string& name : exported) EXPECT_TRUE(is_public(name)) << name;
  for (const std::string& name : functions_of("libwhittle.a", false))
    EXPECT_TRUE(!is_public(name) || exported.contains(name)) << name;
}

}  // namespace
}  // namespace whittle::testing
