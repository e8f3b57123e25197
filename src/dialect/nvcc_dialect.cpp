#include "dialect/nvcc_dialect.hpp"

#include <algorithm>
#include <filesystem>

#include "headers/embedded.hpp"
#include "support/text.hpp"

namespace whittle::dialect {
namespace {

using headers::kOwnHeaderFolder;

/// NVRTC refuses an option that is given twice.
void add_option(headers::TranslationUnit& input, std::string_view name, std::string_view value = {}) {
  const auto is_same = [name](const std::string& option) { return contains(option, name); };
  if (std::ranges::none_of(input.requested.others, is_same)) input.options.others.push_back(concat("--", name, value));
}

/// What NVRTC defines describes its own front end, and so wins.
std::string as_guarded_definitions(std::string_view macros) {
  std::string text;
  for (const std::string_view line : split(trim(macros), '\n')) {
    const std::string_view definition = after(line, "#define ");
    text += concat("#ifndef ", definition.substr(0, definition.find_first_of(" (")), "\n", line, "\n#endif\n");
  }
  return text;
}

}  // namespace

void use_nvcc_dialect(headers::TranslationUnit& input, const toolkit::Installation& installation) {
  // Nothing can be launched but what was asked for.
  input.host_code = input.kernels.empty() ? slice::HostCode::launches : slice::HostCode::declared;
  std::vector<std::string>& options = input.options.others;
  // These five errors are all that makes NVRTC reject host code.
  options.emplace_back("-diag-suppress=20216,20217,20218,20219,20220");
  // GCC only warns of a macro that is defined again, and ignores trigraphs. The divisions make INFINITY and NAN. The
  // other warnings are of placeholders, and of what only the code that a slice leaves out would use.
  options.emplace_back("-diag-suppress=47,1406,39,222,445,177,550");
  options.emplace_back("-Xcudafe=--relaxed_constexpr");
  options.emplace_back("-Xcudafe=--extended-lambda");
  options.emplace_back("-Xcudafe=--extended_variadic_macros");
  add_option(input, "device-int128");
  for (const auto& [name, text] : headers::embedded_headers()) {
    if (name.starts_with("nvcc/")) input.add_own_header(concat(kOwnHeaderFolder, name), std::string(text));
  }
  // A client of the drop-in names only the folders that NVRTC needs.
  for (const std::string& folder : installation.include_dirs) {
    if (std::ranges::count(input.requested.include_dirs, folder) == 0) input.system_dirs.push_back(folder);
  }
}

void use_host_headers(headers::TranslationUnit& input, const HostCompiler& compiler) {
  // As with GCC, -I does not move a system folder, because #include_next depends on their order.
  std::erase_if(input.options.include_dirs, [&](const std::string& folder) {
    std::error_code missing;
    return std::ranges::count(compiler.include_dirs, std::filesystem::canonical(folder, missing).string()) != 0;
  });
  input.system_dirs.insert(input.system_dirs.end(), compiler.include_dirs.begin(), compiler.include_dirs.end());
  add_option(input, "builtin-move-forward", "=false");
  add_option(input, "builtin-initializer-list", "=false");
  const std::string macros = concat(kOwnHeaderFolder, "host_macros.h");
  input.add_own_header(macros, as_guarded_definitions(compiler.macros));
  std::vector<std::string>& pre_includes = input.options.pre_includes;
  pre_includes.insert(pre_includes.begin(), {macros, concat(kOwnHeaderFolder, "nvcc/with_host_headers.h")});
}

}  // namespace whittle::dialect
