#include "headers/self_contained.hpp"

#include <algorithm>

#include "headers/user_headers.hpp"
#include "slice/directives/source_scan.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::headers {
namespace {

/// `#include MACRO` may lead to any value of a #define that looks like a header's name, so this collects those.
void add_defined_names(std::string_view text, std::vector<std::string>& names) {
  slice::Lexer lexer(text);
  for (slice::Lexeme first = lexer.next(); !first.at_end(); first = lexer.next()) {
    const std::vector<slice::Lexeme> words = lexer.rest_of_line();
    if (!first.starts_directive() || words.size() < 3 || words[0].text != "define") continue;
    const size_t begin = lexer.offset_of(words[2]);
    const std::string_view value = text.substr(begin, lexer.offset_of(words.back()) + words.back().text.size() - begin);
    const bool looks_like_header = value.size() > 2 && (value.starts_with('"') || value.starts_with('<'));
    if (looks_like_header) names.emplace_back(value.substr(1, value.size() - 2));
  }
}

/// Returns the names by which a header can be reached without standing in an #include.
std::vector<std::string> indirect_names(const TranslationUnit& input, const UserHeaders& headers) {
  std::vector<std::string> texts{input.source};
  for (const auto* group : {&input.headers, &headers.texts}) {
    for (const auto& header : *group) texts.push_back(header.second);
  }
  slice::SourceScanner scanner;
  for (const std::string& text : texts) scanner.add(text, false);
  const auto has_computed_include = [](const std::vector<slice::HeaderLookup>& lookups) {
    return std::ranges::count(lookups, "", &slice::HeaderLookup::name) != 0;
  };
  std::vector<std::string> names = input.effective.pre_includes;
  if (std::ranges::none_of(scanner.lookups(), has_computed_include)) return names;
  for (const std::string& macro : input.effective.macros) texts.push_back(as_define_line(macro));
  for (const std::string& text : texts) add_defined_names(text, names);
  return names;
}

/// Returns the path among `paths` that a search for `spelling` in `folders` finds, or null.
const std::string* path_found_by(const std::string& spelling, const std::vector<std::string>& folders,
                                 const std::set<std::string>& paths) {
  const auto holds_it = [&spelling](const std::string& folder) { return is_regular_file(path_in(folder, spelling)); };
  const auto folder = std::ranges::find_if(folders, holds_it);
  if (folder == folders.end()) return nullptr;
  const std::optional<FileStamp> wanted = stamp_of(path_in(*folder, spelling));
  const auto path = std::ranges::find_if(paths, [&wanted](const std::string& p) { return stamp_of(p) == wanted; });
  return path == paths.end() ? nullptr : &*path;
}

}  // namespace

SelfContainedSource make_self_contained(const TranslationUnit& input, const toolkit::Installation& installation) {
  // A header that an indirect name leads to may define more such names, so the search repeats until none is new.
  UserHeaders found;
  std::vector<std::string> indirect = input.options.pre_includes;
  for (size_t known = ~size_t{0}; known != indirect.size();) {
    known = indirect.size();
    found = find_user_headers(input, installation, indirect);
    indirect = indirect_names(input, found);
  }

  SelfContainedSource result{
      with_neighbours_by_path(input.source, input.name(), input.headers), input.headers, {}, indirect};
  for (const auto& [path, text] : found.texts) {
    result.headers[path] = with_neighbours_by_path(std::string(without_byte_order_mark(text)), path, input.headers);
    result.files_read.push_back(path);
  }
  // There will be no include folders, so each name that was found through one becomes a header that forwards to a path.
  const std::vector<std::string> include_folders = user_folders(input, installation);
  for (const auto& [spelling, paths] : found.spellings) {
    std::vector<std::string> folders = include_folders;
    if (std::ranges::count(indirect, spelling) != 0) folders.insert(folders.begin(), input.paths.folders[0]);
    const std::string* const path = path_found_by(spelling, folders, paths);
    if (path == nullptr || *path == spelling) continue;
    if (!result.headers.emplace(spelling, concat("#include \"", *path, "\"\n")).second) {
      throw Error(ErrorKind::usage,
                  concat("two headers go by the name '", spelling, "'; name the source by its full path"));
    }
  }
  return result;
}

}  // namespace whittle::headers
