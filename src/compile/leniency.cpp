#include "compile/leniency.hpp"

#include <algorithm>
#include <array>

#include "compile/embedded.hpp"
#include "compile/log_lines.hpp"
#include "slice/source_scan.hpp"
#include "support/text.hpp"

namespace whittle::compile {
namespace {

/// nvcc includes these, or headers that include them, before every file.
constexpr std::array<std::string_view, 10> kImplicitHeaders{"stddef.h",  "stdint.h",   "limits.h", "math.h",
                                                            "stdlib.h",  "string.h",   "stdio.h",  "time.h",
                                                            "algorithm", "sys/types.h"};

const slice::Vocabulary& implicit_vocabulary() {
  static const slice::Vocabulary vocabulary = [] {
    slice::SourceScanner scanner;
    for (const std::string_view header : kImplicitHeaders) scanner.add(embedded_headers().at(header), true);
    return scanner.vocabulary();
  }();
  return vocabulary;
}

/// The name that an error says is unknown, or empty.
std::string_view unknown_name(std::string_view message) {
  if (contains(message, "\" has no member \"")) return before(after(message, "no member \""), "\"");
  return message.ends_with("\" is undefined") ? before(after(message, "\""), "\"") : "";
}

bool is_implicit(std::string_view name) {
  if (name.ends_with("_t") && contains(name, "int")) return true;  // stdint.h pastes its names together.
  const slice::Vocabulary& vocabulary = implicit_vocabulary();
  return vocabulary.defines(name) || (name.starts_with('u') && vocabulary.spells(name));
}

/// The names that the user's files give a meaning of their own, as `typedef ... uint;` or `float M_PI = ...` does.
class OwnNames {
 public:
  void add(std::string_view text) {
    const std::vector<slice::Lexeme> words = slice::lex(text);
    for (size_t i = 2; i + 1 < words.size(); ++i) {
      const bool is_declared =
          words[i + 1].text == "=" || (words[i + 1].text == ";" && words[i - 1].is_identifier() &&
                                       words[i - 2].text != "using" && words[i - 1].text != "return");
      if (words[i].is_identifier() && (is_declared || (words[i - 1].text == "define" && words[i - 2].text == "#")))
        names_.emplace(words[i].text);
      const bool is_standard =
          words[i - 1].text == "::" && words[i - 2].text == "std" && (i < 4 || words[i - 4].text != "cuda");
      if (is_standard) standard_names_.emplace(words[i].text);
    }
  }

  /// The text that comes before the source. It steps back from whatever the user declares.
  std::string implicit_header() const {
    std::string text = "#ifndef __linux__\n#define __linux__ 1\n#endif\n";
    for (const std::string_view header : kImplicitHeaders) {
      const auto clashes = [header](const std::string& name) {
        if (header == "stdint.h") return name.ends_with("_t") && (name.starts_with("int") || name.starts_with("uint"));
        return header == "sys/types.h" && (name == "uint" || name == "ulong" || name == "ushort" || name == "ssize_t");
      };
      if (std::ranges::none_of(names_, clashes)) text += concat("#include \"", kStandInFolder, header, "\"\n");
    }
    // nvcc's headers bring these along too. They come from libcu++, which costs time, so only where they are used.
    for (const std::string_view header : {"limits", "type_traits", "utility"}) {
      const auto is_offered = [text = embedded_headers().at(header)](std::string_view name) {
        const std::string_view stem =
            name.substr(0, name.size() - (name.ends_with("_v") || name.ends_with("_t") ? 2 : 0));
        return contains(text, concat("(", name, ")")) || contains(text, concat("(", stem, ")"));
      };
      if (std::ranges::any_of(standard_names_, is_offered))
        text += concat("#include \"", kStandInFolder, header, "\"\n");
    }
    for (const std::string& name : names_) {
      if (implicit_vocabulary().defines(name)) text += concat("#undef ", name, "\n");
    }
    return text;
  }

 private:
  std::set<std::string> names_;
  std::set<std::string> standard_names_;  ///< Those that follow `std::`.
};

}  // namespace

bool may_be_meant_for_nvcc(std::string_view log) {
  return std::ranges::any_of(parse_diagnostics(log), [](const Diagnostic& error) {
    const std::string& message = error.message;
    const std::string_view name = unknown_name(message);
    return error.severity == Severity::error &&
           (contains(message, "JIT mode") || contains(message, "open source file") || message.starts_with("#error") ||
            message.starts_with("namespace \"std\"") ||
            message.starts_with("more than one instance of overloaded function") ||
            (!name.empty() && is_implicit(name)));
  });
}

Job make_lenient(Job job, const UserHeaders& user_headers) {
  OwnNames own;
  own.add("\n; ;" + job.source);
  for (const auto& header : job.headers) own.add("\n; ;" + header.second);
  for (const auto& header : user_headers.texts) own.add("\n; ;" + header.second);
  for (const std::string& macro : job.options.macros) own.add(concat("#define ", macro.substr(2), " ;"));

  const auto offer = [&](const std::string& name, const std::string& text) {
    const auto holds_it = [&name](const std::string& folder) { return stamp_of(path_in(folder, name)).has_value(); };
    if (!user_headers.spellings.contains(name) && std::ranges::none_of(job.effective.include_dirs, holds_it))
      job.add_own_header(name, text);
  };
  for (const auto& [name, text] : embedded_headers()) {
    if (name == "intrinsics.h" || name == "empty.txt") continue;
    const std::string forward = concat("#include \"", kStandInFolder, name, "\"\n");
    job.add_own_header(concat(kStandInFolder, name), std::string(text));
    offer(std::string(name), forward);
    if (name.ends_with(".h") && !contains(name, "/")) offer(concat("c", before(name, ".")), forward);
  }
  for (const std::string_view line : split(embedded_headers().at("empty.txt"), '\n')) {
    for (const std::string_view name : split(line, ' ')) offer(std::string(name), "\n");
  }
  const std::string implicit = concat(kStandInFolder, "implicit.h");
  job.add_own_header(implicit, own.implicit_header());
  job.options.pre_includes.insert(job.options.pre_includes.begin(), implicit);
  // What is left without an execution space is constexpr, which nvcc evaluates too. The warnings are of a macro that
  // the user or libcu++ defines again, of the divisions that make INFINITY and NAN, and of placeholders.
  if (!job.effective.device_is_default) job.options.others.emplace_back("-default-device");
  job.options.others.emplace_back("-diag-suppress=47,39,222,445");
  job.is_lenient = true;
  return job;
}

std::string blame_host_code(std::string_view log, const Job& job, const slice::Unit& unit) {
  const auto is_hosts = [&](std::string_view name) {
    return std::ranges::any_of(unit.pieces, [&, id = unit.names.find(name)](const slice::Piece& piece) {
      return id != slice::kNoName && std::ranges::count(unit.list(piece.declared), id) != 0 &&
             is_host_code(piece, job.policy());
    });
  };
  std::vector<std::string> lines;
  for (const std::string_view line : split(log, '\n')) {
    lines.emplace_back(line);
    const std::optional<Diagnostic> error = parse_heading(line);
    const std::string_view name = error ? unknown_name(error->message) : "";
    if (!error || name.empty()) continue;
    if (is_hosts(name)) {
      lines.back() += " in device code: it is host code, as it has no __device__";
    } else if (error->message.starts_with("namespace \"std\"")) {
      lines.back() += " in device code: it is host-only, or has no stand-in here";
    }
  }
  return join(lines, "\n");
}

}  // namespace whittle::compile
