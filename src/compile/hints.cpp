#include "compile/hints.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "compile/job.hpp"
#include "compile/source_text.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::compile {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string_view first_quoted(std::string_view message) { return before(after(message, "\""), "\""); }

std::string missing_header_hint(const Diagnostic& error, const Job& job) {
  const std::string_view header = first_quoted(error.message);
  std::vector<std::string> searched = job.effective.include_dirs;
  const std::string own = folder_of(error.file);
  searched.insert(searched.begin(), concat(own.empty() ? "." : own, " (for \"...\" only)"));
  const bool is_toolkits = header.starts_with("cu") || header.starts_with("thrust/") || header.starts_with("nv") ||
                           header.starts_with("cooperative_groups") || header.starts_with("crt/") || header == "mma.h";
  return concat("'", header, "' was sought in ", join(searched, ", "), "; add its folder with -I",
                is_toolkits ? concat(". If it is the toolkit's, ", toolkit::kInstallHeaders) : "");
}

std::string encoding_hint(const std::string& file) {
  try {
    const std::string text = read_source(file);
    const std::string problem =
        text.starts_with(kByteOrderMark) ? "starts with a byte-order mark; save it without" : encoding_problem(text);
    return problem.empty() ? "" : concat("'", file, "' ", problem);
  } catch (const Error&) {
    return {};  // It came from memory, and was checked then.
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
  return is_known || known.empty() ? "" : concat("no kernel is named '", qualified, "'; ", suggest_kernel(name, known));
}

std::string hint_for(const Diagnostic& error, const Job& job, const std::vector<DeclaredKernel>& kernels) {
  const std::string& message = error.message;
  if (contains(message, "unrecognized token") || contains(message, "invalid character"))
    return encoding_hint(error.file);
  if (contains(message, "JIT mode") && !job.is_lenient)
    return "host code is left out only with sliced headers and without --strict";
  if (contains(message, "open source file")) return missing_header_hint(error, job);
  if (contains(message, "Input name expression was") || contains(message, "name expression must")) {
    return name_expression_hint(message, kernels);
  }
  if (contains(message, "not supported on .target") && job.target.suffix.empty()) {
    if (contains(message, "wgmma") || contains(message, "setmaxnreg"))
      return "this instruction needs the target sm_90a";
    return concat("this needs a newer target, or one with its own instructions, such as sm_",
                  std::max(job.target.number, 90), "a");
  }
  const bool is_undeclared = contains(message, "is undefined") || contains(message, "must be a class or namespace") ||
                             contains(message, "has no member") || contains(message, "no instance of");
  if (job.header_mode == HeaderMode::minimal && is_undeclared) {
    return "minimal headers declare only the everyday names; use the header mode 'sliced' for the rest";
  }
  return {};
}

}  // namespace

std::vector<std::string> hints_for(std::string_view log, const Job& job, const std::vector<DeclaredKernel>& kernels) {
  std::vector<std::string> hints;
  for (const Diagnostic& diagnostic : parse_diagnostics(log)) {
    if (diagnostic.severity != Severity::error) continue;
    std::string hint = hint_for(diagnostic, job, kernels);
    if (!hint.empty() && std::ranges::find(hints, hint) == hints.end()) hints.push_back(std::move(hint));
  }
  return hints;
}

std::string suggest_kernel(std::string_view wanted, std::vector<std::string> known) {
  constexpr size_t kLongestCompared = 256;
  constexpr size_t kMostShown = 3;
  if (known.empty()) return "it has no kernel. A template kernel exists only once an instantiation is asked for";
  std::vector<std::pair<size_t, std::string>> ranked;
  for (std::string& name : known) {
    const size_t distance = edit_distance(wanted.substr(0, kLongestCompared), name.substr(0, kLongestCompared));
    ranked.emplace_back(distance, std::move(name));
  }
  std::ranges::sort(ranked);
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  known.clear();
  for (size_t i = 0; i < std::min(ranked.size(), kMostShown); ++i) known.push_back("'" + ranked[i].second + "'");
  return concat("did you mean ", join(known, " or "), "?");
}

std::string instantiation_hint(const std::string& kernel) {
  return concat("'", kernel, "' is a template; ask for an instantiation, as in --kernel '", kernel, "<float>'");
}

}  // namespace whittle::compile
