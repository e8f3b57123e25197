#include "dialect/typos.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>
#include <unordered_set>

#include "headers/preprocessor.hpp"
#include "image/diagnostics.hpp"
#include "slice/directives/gnu_syntax.hpp"
#include "slice/directives/macros.hpp"
#include "support/text.hpp"

namespace whittle::dialect {
namespace {

using Header = TypoSearch::Header;

/// Another dialect leaves host code out, and rewrites GCC's syntax.
bool is_plain_device_code(const Diagnostic& error, const slice::Unit& unit) {
  if (error.file == headers::kNameMap) return true;
  slice::Locator locator(unit);
  const auto line = static_cast<uint32_t>(error.line);
  const auto file = static_cast<uint32_t>(std::ranges::find(unit.files, error.file) - unit.files.begin());
  bool is_in_function = false;
  for (const slice::Piece& piece : unit.pieces) {
    if (piece.name_location.file != file || !piece.is_users() || piece.form != slice::Form::function) continue;
    if (locator.at(piece.begin).line > line || locator.at(piece.end).line < line) continue;
    const std::string_view text = unit.text_of(piece);
    if (!piece.has(slice::trait::kKernel | slice::trait::kDevice) ||
        trim(slice::restore_renamed_functions(slice::lower_gnu_syntax(text))) != trim(text))
      return false;
    is_in_function = true;
  }
  return is_in_function;
}

std::string_view undeclared_name_in(std::string_view message, const std::vector<slice::Lexeme>& words) {
  if (message.starts_with("name followed by \"::\" must be") && !words.empty()) return words.back().text;
  if (message.starts_with("identifier \"") && message.ends_with("\" is undefined"))
    return before(after(message, "\""), "\"");
  for (const std::string_view phrase : {" has no member \"", " has no field \""}) {
    if (contains(message, phrase)) return before(after(message, phrase), "\"");
  }
  return {};
}

/// `lines` follow the heading of a diagnostic. Returns the tokens that it quotes, up to the one that it points at.
std::vector<slice::Lexeme> words_up_to_caret(std::span<const std::string_view> lines) {
  for (size_t i = 1; i < lines.size() && lines[i - 1].starts_with(' '); ++i) {
    if (trim(lines[i]) != "^") continue;
    const std::string_view head = lines[i - 1].substr(0, lines[i].find('^'));
    std::vector<slice::Lexeme> words = slice::lex(lines[i - 1]);
    std::erase_if(words, [head](const slice::Lexeme& word) { return word.text.begin() > head.end(); });
    return words;
  }
  return {};
}

bool spells_any(std::string_view text, const std::set<std::string>& names) {
  const auto may_spell = [text](const std::string& name) {
    return ::memmem(text.data(), text.size(), name.data(), name.size()) != nullptr;
  };
  if (std::ranges::none_of(names, may_spell)) return false;
  slice::Lexer lexer(text);
  for (slice::Lexeme word = lexer.next(); !word.at_end(); word = lexer.next()) {
    if (word.is_identifier() && names.contains(std::string(word.text))) return true;
  }
  return false;
}

/// Looks only at what follows a `#`, which is quick. One in a comment can only make the search wider.
Header read_header(std::string_view text, bool is_users, const Typos& typos) {
  Header header;
  for (size_t hash = text.find('#'); hash != std::string_view::npos; hash = text.find('#', hash + 1)) {
    slice::Lexer lexer(text.substr(hash + 1));
    const std::string_view directive = lexer.next().text;
    if (directive == "define" || directive == "undef") {
      const std::string& macro = header.macros.emplace_back(lexer.next().text);
      for (const slice::Lexeme& word : is_users ? lexer.rest_of_line() : std::vector<slice::Lexeme>()) {
        if (word.is_identifier()) header.expands_to.emplace(macro, word.text);
      }
    } else if (directive == "include" || directive == "include_next") {
      const std::string_view operand = trim(before(text.substr(hash + 1 + lexer.position()), "\n"));
      const bool is_quoted = operand.starts_with('"');
      const std::string_view name =
          is_quoted || operand.starts_with('<') ? before(operand.substr(1), is_quoted ? "\"" : ">") : "";
      header.includes.push_back({std::string(name), is_quoted, directive == "include_next"});
    } else if (is_users && (directive.starts_with("if") || directive.starts_with("elif"))) {
      for (const slice::Lexeme& word : lexer.rest_of_line()) {
        if (word.is_identifier()) header.tested.emplace_back(word.text);
      }
    }
  }
  header.spells_undeclared = !is_users && spells_any(text, typos.undeclared);
  return header;
}

/// The user's files are not searched for the typos. That is right only if each dialect reads the same parts of them.
bool macros_may_differ(const std::vector<const Header*>& of_user, const std::vector<const Header*>& of_libraries,
                       const Typos& typos) {
  std::set<std::string_view> defined;
  std::multimap<std::string_view, std::string_view> expands_to;
  std::vector<std::string_view> pending;
  for (const Header* header : of_user) {
    defined.insert(header->macros.begin(), header->macros.end());
    expands_to.insert(header->expands_to.begin(), header->expands_to.end());
    pending.insert(pending.end(), header->tested.begin(), header->tested.end());
  }
  const std::set<std::string_view> same_in_all{"defined", "__CUDA_ARCH__", "__CUDACC__", "__cplusplus"};
  std::unordered_set<std::string_view> suspects;
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (same_in_all.contains(name) || !suspects.insert(name).second) continue;
    // The compiler may predefine a reserved name.
    if (name.starts_with('_') && !defined.contains(name)) return true;
    for (auto [next, end] = expands_to.equal_range(name); next != end; ++next) pending.push_back(next->second);
  }
  suspects.insert(typos.unexpected.begin(), typos.unexpected.end());
  return std::ranges::any_of(of_libraries, [&](const Header* header) {
    return std::ranges::any_of(header->macros, [&](const std::string& macro) { return suspects.contains(macro); });
  });
}

}  // namespace

std::optional<Typos> find_typos(std::string_view log, const slice::Unit* unit) {
  Typos typos;
  bool is_first = true;
  const std::vector<std::string_view> lines = split(log, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::optional<Diagnostic> error = image::parse_heading(lines[i]);
    if (!error || error->severity != Severity::error) continue;
    const std::vector<slice::Lexeme> words = words_up_to_caret(std::span(lines).subspan(i + 1));
    const std::string_view name = undeclared_name_in(error->message, words);
    const bool is_syntax = error->message.starts_with("expected ");
    // What follows a syntax error comes from the compiler's attempts to recover.
    if (!name.empty() && (is_first || !typos.undeclared.empty())) typos.undeclared.emplace(name);
    if (!std::exchange(is_first, false)) continue;
    // A name that its line does not spell may be pasted together from what another dialect would expand.
    const std::string_view quoted = i + 1 < lines.size() ? lines[i + 1] : "";
    if (!contains(quoted, name)) return std::nullopt;
    for (const slice::Lexeme& word : std::span(words).last(is_syntax ? std::min<size_t>(words.size(), 2) : 0)) {
      if (word.is_identifier() && std::ranges::count(slice::kQualifiers, word.text) == 0)
        typos.unexpected.emplace(word.text);
    }
    if (unit == nullptr ? !is_syntax : (name.empty() && !is_syntax) || !is_plain_device_code(*error, *unit))
      return std::nullopt;
  }
  return is_first ? std::nullopt : std::optional(std::move(typos));
}

const Header* TypoSearch::header_at(const std::string& path, bool is_users) {
  const auto [entry, is_new] = headers_.try_emplace(path);
  std::optional<Header>& header = entry->second;
  const std::optional<File> file = is_new ? File::try_open(path, O_RDONLY | O_NONBLOCK) : std::nullopt;
  if (file && S_ISREG(file->stamp().mode)) header = read_header(file->read(file->stamp().size), is_users, typos_);
  return header ? &*header : nullptr;
}

bool TypoSearch::may_be_mended_in(const headers::TranslationUnit& input) {
  struct Includer {
    std::string path;
    const Header* header;
    bool is_users;
  };
  std::vector<Includer> pending;
  std::vector<const Header*> of_user;
  std::vector<const Header*> of_libraries;
  std::unordered_set<const Header*> visited;
  const auto visit = [&](const std::string& path, const Header* header, bool is_users) {
    if (header == nullptr || !visited.insert(header).second) return header != nullptr;
    pending.push_back({path, header, is_users});
    (is_users ? of_user : of_libraries).push_back(header);
    return true;
  };
  const auto visit_file = [&](const std::string& path, bool is_users) {
    // Headers that include each other by "../" have endless spellings.
    const std::string normal = contains(path, "./") ? std::filesystem::path(path).lexically_normal().string() : path;
    return visit(normal, header_at(normal, is_users), is_users);
  };
  std::string defines;
  for (const std::string& option : input.requested.macros) defines += headers::as_define_line(option);
  Header source = read_header(defines + input.source, true, typos_);
  for (const std::string& name : input.requested.pre_includes) source.includes.push_back({name, true});
  for (const std::string& name : input.options.pre_includes) source.includes.push_back({name, true});
  visit(input.name(), &source, true);

  std::map<std::string, Header> in_memory;
  std::unordered_set<std::string> searched;
  while (!pending.empty()) {
    const Includer includer = std::move(pending.back());
    pending.pop_back();
    if (includer.header->spells_undeclared) return true;
    for (const Header::Include& include : includer.header->includes) {
      if (include.name.empty() && includer.is_users) return true;
      if (const auto text = input.headers.find(include.name); text != input.headers.end()) {
        const bool is_users = !input.own_headers.contains(include.name);
        const auto [entry, is_new] = in_memory.try_emplace(include.name);
        if (is_new) entry->second = read_header(text->second, is_users, typos_);
        visit(include.name, &entry->second, is_users);
        continue;
      }
      const bool is_beside = include.is_quoted && !include.is_next &&
                             visit_file(path_in(folder_of(includer.path), include.name), includer.is_users);
      if (is_beside || !searched.insert(concat(include.is_next ? "+" : " ", include.name)).second) continue;
      bool is_found = false;
      for (const auto* folders : {&input.options.include_dirs, &input.system_dirs}) {
        for (const std::string& folder : *folders) {
          const bool is_users = folders != &input.system_dirs && !installation_.is_include_dir(folder);
          if (!is_found || include.is_next) is_found = visit_file(path_in(folder, include.name), is_users);
        }
      }
    }
  }
  return macros_may_differ(of_user, of_libraries, typos_);
}

}  // namespace whittle::dialect
