#include "compile/job.hpp"

#include <algorithm>

#include "compile/embedded.hpp"
#include "compile/exact_header.hpp"
#include "compile/source_text.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"
#include "whittle/toolkit.hpp"

namespace whittle {

std::string_view to_string(Emit emit) {
  if (emit == Emit::cubin) return "cubin";
  return emit == Emit::ptx ? "ptx" : "ltoir";
}

std::string_view to_string(HeaderMode mode) {
  if (mode == HeaderMode::sliced) return "sliced";
  if (mode == HeaderMode::exact) return "exact";
  return mode == HeaderMode::minimal ? "minimal" : "stock";
}

namespace compile {
namespace {

void require_one_line(const std::vector<std::string>& values, std::string_view what) {
  for (const std::string& value : values) {
    if (trim(value).empty()) throw Error(ErrorKind::usage, concat(what, " is empty"));
    if (value.find_first_of(std::string_view("\n\r\0", 3)) == std::string::npos) continue;
    throw Error(ErrorKind::usage, concat(what, " must be one line of text: '", before(value, "\n"), "...'"));
  }
}

Hasher& add_headers(Hasher& hasher, const std::map<std::string, std::string>& headers) {
  hasher.add(headers.size());
  for (const auto& [name, text] : headers) hasher.add(name).add(text);
  return hasher;
}

toolkit::Options sort_options(const Request& request) {
  require_one_line(request.defines, "a define");
  require_one_line(request.options, "an option");
  toolkit::Options options;
  options.include_dirs = request.include_dirs;
  for (const std::string& define : request.defines) options.macros.push_back("-D" + define);
  options.add(request.options);
  require_one_line(options.include_dirs, "an include folder");
  if (!request.arch.empty() && !options.arch.empty() && request.arch != options.arch) {
    throw Error(ErrorKind::usage, concat("two targets are given, ", request.arch, " and ", options.arch));
  }
  if (options.arch.empty()) options.arch = request.arch;
  if (request.emit == Emit::ltoir && !options.link_time_optimized) options.add({"-dlto"});
  if (request.emit != Emit::ltoir && options.link_time_optimized) {
    throw Error(ErrorKind::usage, concat("-dlto makes LTO-IR, not ", to_string(request.emit), "; emit ltoir"));
  }
  return options;
}

}  // namespace

Job::Job(const Request& request, std::string_view text, const toolkit::Installation& installation)
    : kernels(request.kernels),
      names(request.names),
      emit(request.emit),
      header_mode(request.header_mode),
      options(sort_options(request)),
      nvrtc_identity(installation.identity),
      is_strict(request.strict) {
  place.source_name = request.file.empty() ? "source.cu" : request.file;
  source = clean_source(text, name());
  if (trim(source).empty()) throw Error(ErrorKind::usage, concat("'", name(), "' is empty"));
  for (const auto& [header, content] : request.headers) headers.emplace(header, clean_source(content, header));
  require_one_line(name_expressions(), "a kernel's name");

  target_is_default = options.arch.empty();
  target = toolkit::Target::parse(target_is_default ? default_arch() : options.arch);
  if (target.is_virtual && emit == Emit::cubin) {
    throw Error(ErrorKind::usage,
                concat(target.name(), " has no cubin; use sm_", target.number, target.suffix, " or emit ptx"));
  }
  options.include_dirs.insert(options.include_dirs.end(), installation.include_dirs.begin(),
                              installation.include_dirs.end());
  if (!request.exact_header.empty()) {
    use_exact_header(*this, read_source(request.exact_header), request.exact_header);
  } else if (header_mode == HeaderMode::exact) {
    throw Error(ErrorKind::usage, "exact headers need the path of one, which whittle-clang trim makes");
  }
  effective = options;
  effective.add(toolkit::options_from_environment());
  place.folders = {folder_of(name())};
  place.folders.insert(place.folders.end(), effective.include_dirs.begin(), effective.include_dirs.end());
}

void Job::add_own_header(const std::string& header, std::string text) {
  if (headers.emplace(header, std::move(text)).second) own_headers.insert(header);
}

std::vector<std::string> Job::name_expressions() const {
  std::vector<std::string> all = kernels;
  all.insert(all.end(), names.begin(), names.end());
  return all;
}

slice::Policy Job::policy() const {
  return {.emits_external_functions = effective.relocatable || effective.link_time_optimized || effective.debug,
          .device_is_default = effective.device_is_default,
          .only_named_kernels = !kernels.empty(),
          .omits_host_code = is_lenient};
}

bool Job::code_holds_paths() const { return effective.line_info || policy().emits_external_functions; }

std::vector<std::string> Job::code_options() const {
  std::vector<std::string> all{"-arch=" + target.name()};
  all.insert(all.end(), options.others.begin(), options.others.end());
  return all;
}

toolkit::Program Job::stock_program() const {
  toolkit::Program program{source, name(), code_options(), headers, name_expressions()};
  for (const std::string& folder : options.include_dirs) program.options.push_back("-I" + folder);
  program.options.insert(program.options.end(), options.macros.begin(), options.macros.end());
  for (const std::string& header : options.pre_includes) program.options.push_back("--pre-include=" + header);
  return program;
}

Hasher Job::common_key() const {
  Hasher hasher;
  hasher.add(build_identity()).add(nvrtc_identity).add_all(code_options()).add_all(options.pre_includes);
  hasher.add(place.folders.size()).add(environment("NVRTC_PREPEND_FLAGS")).add(environment("NVRTC_APPEND_FLAGS"));
  return add_headers(hasher, headers);
}

Digest Job::key() const {
  Hasher hasher = common_key();
  // The file's name is part of the symbols in unnamed namespaces.
  hasher.add("image").add(source).add(name_of(name())).add_all(options.macros).add_all(kernels).add_all(names);
  return hasher.add(to_string(emit))
      .add(to_string(header_mode))
      .add((is_strict ? 1U : 0U) | (mimics_nvrtc ? 2U : 0U))
      .finish();
}

void Job::fit_target(const toolkit::Nvrtc& nvrtc) {
  const std::vector<int>& known = nvrtc.architectures();
  if (std::ranges::find(known, target.number) != known.end()) return;
  const std::string version = concat("NVRTC ", nvrtc.major(), ".", nvrtc.minor());
  const auto newer = std::ranges::upper_bound(known, target.number);
  if (!target_is_default || newer == known.begin()) {
    std::vector<std::string> names_known;
    names_known.reserve(known.size());
    for (const int number : known) names_known.push_back(concat("sm_", number));
    throw Error(target_is_default ? ErrorKind::environment : ErrorKind::usage,
                concat("unknown target '", target.name(), "'; ", version, " has ", join(names_known, ", ")));
  }
  log_info(concat(version, " does not know the GPU's ", target.name(), ", so it makes PTX for the driver to finish"));
  target = {.number = *std::prev(newer), .suffix = {}, .is_virtual = true};
  if (emit == Emit::cubin) emit = Emit::ptx;
}

Digest request_key(const Request& request, std::string_view text) {
  Hasher hasher;
  hasher.add(text).add(request.file).add_all(request.kernels).add_all(request.names).add(request.arch);
  hasher.add(to_string(request.emit)).add(to_string(request.header_mode)).add(request.strict ? 1U : 0U);
  hasher.add_all(request.include_dirs).add_all(request.defines).add_all(request.options);
  hasher.add(environment("NVRTC_PREPEND_FLAGS")).add(environment("NVRTC_APPEND_FLAGS"));
  if (!request.exact_header.empty()) hasher.add(read_source(request.exact_header));
  return add_headers(hasher, request.headers).finish();
}

}  // namespace compile
}  // namespace whittle
