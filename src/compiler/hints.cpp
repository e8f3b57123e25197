#include "compiler/hints.hpp"

#include <algorithm>

#include "image/suggestions.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::compiler {
namespace {

std::string_view first_quoted(std::string_view message) { return before(after(message, "\""), "\""); }

bool looks_like_toolkit_header(std::string_view header) {
  return header.starts_with("cu") || header.starts_with("thrust/") || header.starts_with("nv") ||
         header.starts_with("cooperative_groups") || header.starts_with("crt/") || header == "mma.h";
}

std::string missing_header_hint(const Diagnostic& error, const headers::TranslationUnit& input) {
  const std::string_view header = first_quoted(error.message);
  std::vector<std::string> searched = input.requested.include_dirs;
  const std::string own = folder_of(error.file);
  searched.insert(searched.end(), input.system_dirs.begin(), input.system_dirs.end());
  searched.insert(searched.begin(), concat(own.empty() ? "." : own, " (for \"...\" only)"));
  return concat(
      "'", header, "' was sought in ", join(searched, ", "), "; add its folder with -I",
      looks_like_toolkit_header(header) ? concat(". If it is the toolkit's, ", toolkit::kInstallHeaders) : "");
}

std::string encoding_hint(const std::string& file) {
  try {
    const std::string text = read_source(file);
    const std::string problem =
        text.starts_with(kByteOrderMark) ? "starts with a byte-order mark; save it without" : encoding_problem(text);
    return problem.empty() ? "" : concat("'", file, "' ", problem);
  } catch (const Error&) {
    return {};  // The text came from memory, and was checked when the job was made.
  }
}

std::string name_expression_hint(std::string_view message, const std::vector<DeclaredKernel>& kernels) {
  std::string expression(first_quoted(message));
  std::erase(expression, ' ');
  const std::string_view qualified = before(expression, "<");
  const std::string_view name = qualified.substr(qualified.find_last_of(":&") + 1);
  std::vector<std::string> known;
  for (const DeclaredKernel& kernel : kernels) {
    known.push_back(kernel.name);
    if (kernel.name != expression || !kernel.is_template) continue;
    return instantiation_hint(kernel.name);
  }
  const bool is_known = std::ranges::find(known, qualified) != known.end();
  return is_known || known.empty()
             ? ""
             : concat("no kernel is named '", qualified, "'; ", image::suggest_kernel(name, known));
}

std::string hint_for(const Diagnostic& error, const headers::TranslationUnit& input, HeaderMode header_mode,
                     const std::vector<DeclaredKernel>& kernels) {
  const std::string& message = error.message;
  // To NVRTC, a header whose lines end in CR alone is one long directive.
  if (contains(message, "unrecognized token") || contains(message, "invalid character") ||
      contains(message, "end of preprocessing directive") || contains(message, "#endif for this directive"))
    return encoding_hint(error.file);
  if (contains(message, "JIT mode")) return "host code is accepted only with sliced headers and without --strict";
  if (contains(message, "open source file")) return missing_header_hint(error, input);
  if (contains(message, "Input name expression was") || contains(message, "name expression must")) {
    return name_expression_hint(message, kernels);
  }
  if (contains(message, "not supported on .target") && input.target.suffix.empty()) {
    if (contains(message, "wgmma") || contains(message, "setmaxnreg"))
      return "this instruction needs the target sm_90a";
    return concat("this needs a newer target, or one with its own instructions, such as sm_",
                  std::max(input.target.number, 90), "a");
  }
  const bool is_undeclared = contains(message, "is undefined") || contains(message, "must be a class or namespace") ||
                             contains(message, "has no member") || contains(message, "no instance of");
  if (header_mode == HeaderMode::minimal && is_undeclared) {
    return "minimal headers declare only the everyday names; use the header mode 'sliced' for the rest";
  }
  return {};
}

}  // namespace

std::vector<std::string> hints_for(std::string_view log, const headers::TranslationUnit& input, HeaderMode header_mode,
                                   const std::vector<DeclaredKernel>& kernels) {
  std::vector<std::string> hints;
  for (const Diagnostic& diagnostic : parse_diagnostics(log)) {
    if (diagnostic.severity != Severity::error) continue;
    std::string hint = hint_for(diagnostic, input, header_mode, kernels);
    if (!hint.empty() && std::ranges::find(hints, hint) == hints.end()) hints.push_back(std::move(hint));
  }
  return hints;
}

std::string instantiation_hint(const std::string& kernel) {
  return concat("'", kernel, "' is a template; ask for an instantiation, as in --kernel '", kernel, "<float>'");
}

}  // namespace whittle::compiler
