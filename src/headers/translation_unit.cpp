#include "headers/translation_unit.hpp"

#include "support/text.hpp"

namespace whittle::headers {

void TranslationUnit::add_own_header(const std::string& header, std::string text) {
  if (headers.emplace(header, std::move(text)).second) own_headers.insert(header);
}

std::vector<std::string> TranslationUnit::name_expressions() const {
  std::vector<std::string> all = kernels;
  all.insert(all.end(), names.begin(), names.end());
  return all;
}

slice::Policy TranslationUnit::slicing_policy() const {
  return {.emits_external_functions = requested.relocatable || requested.link_time_optimized || requested.debug,
          .device_is_default = requested.device_is_default,
          .only_named_kernels = !kernels.empty(),
          .host_code = host_code,
          .has_stand_ins = has_stand_ins};
}

bool TranslationUnit::code_holds_paths() const {
  return requested.line_info || slicing_policy().emits_external_functions;
}

bool TranslationUnit::may_include_files() const { return contains(source, "include") || !options.pre_includes.empty(); }

std::vector<std::string> TranslationUnit::code_options() const {
  std::vector<std::string> all{"-arch=" + target.name()};
  all.insert(all.end(), options.others.begin(), options.others.end());
  return all;
}

toolkit::Program TranslationUnit::stock_program() const {
  toolkit::Program program{source, name(), code_options(), headers, name_expressions()};
  for (const std::string& folder : options.include_dirs) program.options.push_back("-I" + folder);
  for (const std::string& folder : system_dirs) program.options.push_back("-I" + folder);
  program.options.insert(program.options.end(), options.macros.begin(), options.macros.end());
  for (const std::string& header : options.pre_includes) program.options.push_back("--pre-include=" + header);
  return program;
}

Hasher TranslationUnit::start_key() const {
  Hasher hasher;
  hasher.add(nvrtc_identity).add_all(code_options()).add_all(options.pre_includes).add(paths.folders.size());
  hasher.add_all(headers);
  if (!system_dirs.empty()) hasher.add_all(system_dirs);
  return hasher;
}

std::string as_define_line(std::string_view macro_option) {
  return concat("#define ", before(macro_option.substr(2), "="), " ", after(macro_option, "="), "\n");
}

}  // namespace whittle::headers
