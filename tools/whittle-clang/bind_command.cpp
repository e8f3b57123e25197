#include <clang/Basic/IdentifierTable.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "commands.hpp"
#include "compiler/job.hpp"
#include "launchers.hpp"
#include "parse.hpp"
#include "self_contained.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"
#include "whittle/compiler.hpp"
#include "whittle/error.hpp"
#include "whittle/terminal.hpp"

namespace whittle::clang_tool {
namespace {

namespace fs = std::filesystem;
using slice::quote;

bool is_identifier(std::string_view text, const clang::ASTContext& context) {
  const std::vector<slice::Lexeme> words = slice::lex(text);
  return words.size() == 1 && words[0].is_identifier() && words[0].text == text &&
         !context.Idents.get(text).isKeyword(context.getLangOpts());
}

/// Parses C++ with the file's flags.
using ParsePlain = std::function<std::unique_ptr<Ast>(const std::string& text)>;

constexpr std::string_view kStandardIncludes = "#include <cstddef>\n#include <cstdint>\n#include <type_traits>\n";

std::string namespace_for(const BindCommand& command, const HostTypes& types, const clang::ASTContext& context,
                          const ParsePlain& parse_plain) {
  if (command.name_space.empty()) {
    std::string name = fs::path(command.file).stem();
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    // The name is tried against what the header includes, and against names that most programs have.
    std::string text = types.includes() + "int main();\nint whittle, linux, unix;\n";
    for (const char* header : {"errno", "fcntl", "math", "signal", "stdio", "stdlib", "string", "time", "unistd"})
      text += concat("#include <", header, ".h>\n");
    const std::unique_ptr<Ast> probe = parse_plain(concat(text, "namespace ", name, " {}\n"));
    // Clang itself lets a namespace pass beside overloaded functions.
    const auto namesakes = probe->context().getTranslationUnitDecl()->lookup(&probe->context().Idents.get(name));
    const bool is_free = is_identifier(name, context) && !probe->has_errors() &&
                         std::ranges::all_of(namesakes, llvm::IsaPred<clang::NamespaceDecl>);
    return is_free ? name : "kernels_" + name;
  }
  for (std::string_view rest = command.name_space;; rest = after(rest, "::")) {
    if (!is_identifier(before(rest, "::"), context))
      throw Error(ErrorKind::usage, concat("'", command.name_space, "' is no name for a namespace"));
    if (!contains(rest, "::")) return command.name_space;
  }
}

/// Empties the bodies that stand in this file. Lines stay where they were, and so do directives.
void remove_host_bodies(std::string& text, const std::string& path, const std::vector<BodyRange>& bodies) {
  const std::optional<FileStamp> stamp = stamp_of(path);
  if (!stamp) return;
  std::vector<size_t> line_starts{0};
  for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) line_starts.push_back(++at);
  std::map<size_t, size_t, std::greater<>> ranges;
  for (const BodyRange& body : bodies) {
    if (body.file != path && stamp_of(body.file) != stamp) continue;
    const auto offset_of = [&](unsigned line, unsigned column) { return line_starts.at(line - 1) + column - 1; };
    ranges[offset_of(body.first_line, body.first_column)] = offset_of(body.end_line, body.end_column);
  }
  for (const auto& [begin, end] : ranges) {
    if (end >= text.size() || text[begin - 1] != '{' || text[end] != '}') continue;  // The file has changed since.
    const std::string_view body = std::string_view(text).substr(begin, end - begin);
    std::string rest;
    size_t done = 0;
    const auto skip_to = [&](size_t offset) {
      rest.append(static_cast<size_t>(std::ranges::count(body.substr(done, offset - done), '\n')), '\n');
    };
    slice::Lexer lexer(body);
    for (slice::Lexeme word = lexer.next(); !word.at_end(); word = lexer.next()) {
      if (!word.starts_directive()) continue;
      skip_to(lexer.offset_of(word));
      lexer.rest_of_line();
      done = lexer.position();
      rest += body.substr(lexer.offset_of(word), done - lexer.offset_of(word));
    }
    skip_to(body.size());
    text.replace(begin, end - begin, rest);
  }
}

std::string as_literal(std::string_view text) {
  std::string literal = "\"\"";
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    std::string line = quote(text.substr(0, length));
    if (line.ends_with("\\012\"")) line.replace(line.size() - 4, 3, "n");
    // This keeps trigraphs out.
    for (size_t at = 0; (at = line.find("??", at)) != std::string::npos;) line.insert(++at, "\\");
    literal += "\n        " + line;
    text.remove_prefix(length);
  }
  return literal;
}

std::string write_source_function(const Request& request, const Launchers& launchers) {
  std::string text = concat("/// Its request() lists the kernels that compile() makes ahead of a launch.\n",
                            "inline const ::whittle::BoundSource& whittle_source() {\n",
                            "  static const ::whittle::BoundSource source([] {\n    ::whittle::Request request;\n",
                            "    request.file = ", quote(request.file), ";\n");
  if (!request.arch.empty()) text += concat("    request.arch = ", quote(request.arch), ";\n");
  for (const std::string& name : launchers.name_code) text += concat("    request.kernels.emplace_back(", name, ");\n");
  for (const std::string& option : request.options)
    text += concat("    request.options.emplace_back(", quote(option), ");\n");
  text += concat("    request.source = ", as_literal(request.source), ";\n");
  for (const auto& [name, header] : request.headers)
    text += concat("    request.headers[", quote(name), "] = ", as_literal(header), ";\n");
  return text + "    return request;\n  }());\n  return source;\n}\n";
}

std::string write_header(const Request& request, const std::string& name_space, const HostTypes& types,
                         const Launchers& launchers) {
  std::string text = concat("// Written by whittle-clang bind from ", quote(request.file),
                            ". Edit that file, not this one.\n// Compiled together:\n");
  for (const std::string& name : launchers.names) text += concat("//   ", name, "\n");
  return concat(
      text, "#pragma once\n\n", kStandardIncludes, "#include <whittle/whittle.hpp>\n", types.includes(), "\nnamespace ",
      name_space, " {\ninline namespace bound {\n\n", types.declarations(),
      launchers.host_assertions.empty() ? ""
                                        : concat("\nnamespace whittle_layout {\n", launchers.host_assertions, "}\n\n"),
      "template <class... Arguments>\n::std::string whittle_spell() {\n  return ::whittle::spell_arguments(",
      quote(name_space + "::bound::"), ", {&typeid(Arguments)...});\n}\n\n", write_source_function(request, launchers),
      launchers.functions, "\n}  // namespace bound\n}  // namespace ", name_space, "\n");
}

std::string write_depfile(const std::string& output, const std::set<std::string>& files) {
  const auto escaped = [](std::string_view path) {
    std::string text;
    for (const char c : path) text += concat(c == ' ' || c == '#' ? "\\" : (c == '$' ? "$" : ""), c);
    return text;
  };
  std::string text = escaped(output) + ":";
  for (const std::string& file : files) text += " \\\n  " + escaped(file);
  return text + "\n";
}

/// Returns the request with its files in memory. They are named from the source's folder, so that the program holds no
/// path of this machine. Their paths are added to `files`.
Request device_request(Request request, const ProgramScan& scan, const toolkit::Installation& installation,
                       std::set<std::string>& files) {
  const fs::path previous = fs::current_path();
  fs::current_path(folder_of(request.file));
  request.file = name_of(request.file);
  for (std::string& folder : request.include_dirs) folder = fs::proximate(folder);
  std::erase(request.include_dirs, ".");
  request.include_dirs.emplace_back(".");
  const std::string arch = request.arch;
  const compiler::Job job(compiler::with_source_text(std::move(request)), installation);
  headers::SelfContainedSource contained = headers::make_self_contained(job.input, installation);
  request = compiler::without_folders(job, std::move(contained.source), std::move(contained.headers));
  request.arch = arch;
  const bool has_host_code = std::ranges::none_of(request.options, [](const std::string& option) {
    return contains(option, "default-device") || contains(option, "device-as-default");
  });
  if (has_host_code) remove_host_bodies(request.source, request.file, scan.host_bodies);
  for (auto& [name, text] : request.headers) {
    if (has_host_code) remove_host_bodies(text, name, scan.host_bodies);
    if (stamp_of(name)) files.insert(fs::absolute(name));
  }
  fs::current_path(previous);
  return request;
}

/// Types come from the user's headers if the host then sees them as the device does. Otherwise they are all mirrored.
std::pair<HostTypes, Launchers> write_checked_launchers(const ProgramScan& scan, clang::ASTContext& context,
                                                        const ParsePlain& parse_plain) {
  for (bool uses_headers = true;; uses_headers = false) {
    HostTypes types(context, [&scan, &parse_plain, uses_headers,
                              known = std::map<std::string, bool>()](const std::string& header) mutable {
      const auto [entry, is_new] = known.try_emplace(header);
      if (is_new && uses_headers && !scan.device_headers.contains(header))
        entry->second = !parse_plain(concat("#include <cuda_runtime.h>\n#include \"", header, "\"\n"))->has_errors();
      return entry->second;
    });
    Launchers launchers = write_launchers(scan, types, context);
    const auto checked = parse_plain(concat(
        kStandardIncludes, types.includes(),
        "namespace whittle { class Stream; struct LaunchConfig; }\nnamespace launchers {\n", types.declarations(),
        "namespace whittle_layout {\n", launchers.host_assertions, "}\n", launchers.signatures, "}\n"));
    if (!checked->has_errors()) return {std::move(types), std::move(launchers)};
    if (!uses_headers)
      checked->require_no_errors(
          {"a kernel's parameter cannot be declared for the host; move its type to a header that compiles as plain "
           "C++"});
  }
}

}  // namespace

void run(const BindCommand& command) {
  const Invocation invocation = invocation_for(command.file, command.flags);
  const std::string& path = invocation.request.file;
  cli::require_other_file(invocation.request, command.output);
  const toolkit::Installation installation = toolkit::find_installation({});
  const std::string source(clean_source(read_source(path), path));
  const Ast ast(source, path, Language::host_side, installation, invocation.clang_flags);
  ast.require_no_errors();
  const ProgramScan scan = scan_program(ast.context());
  if (scan.kernels.empty()) throw Error(ErrorKind::usage, concat("'", command.file, "' defines no kernel"));

  const ParsePlain parse_plain = [&](const std::string& text) {
    return std::make_unique<Ast>(text, "launchers.hpp", Language::plain, installation, invocation.clang_flags);
  };
  const auto [types, launchers] = write_checked_launchers(scan, ast.context(), parse_plain);
  const std::string name_space = namespace_for(command, types, ast.context(), parse_plain);
  for (const std::string& warning : launchers.warnings)
    cli::print_error(concat("whittle-clang: warning: ", warning, "\n"));

  std::set<std::string> files(scan.files.begin(), scan.files.end());
  Request request = device_request(invocation.request, scan, installation, files);
  if (!launchers.device_assertions.empty()) {
    request.source += concat("\n\nnamespace whittle_layout {\n", launchers.device_assertions, "}\n");
  }
  // What NVRTC rejects should stop the build, not the program.
  Request trial = request;
  trial.kernels = launchers.names;
  Compiler({.cache = {.use_disk = false, .shared = "none"}, .server = "none"}).compile(trial);

  if (!command.depfile.empty()) write_output(command.depfile, write_depfile(command.output, files));
  cli::write_result(command.output, write_header(request, name_space, types, launchers));
}

}  // namespace whittle::clang_tool
