#include "compiler/job.hpp"

#include <algorithm>

#include "cache/revision.hpp"
#include "compiler/request_fields.hpp"
#include "dialect/host_compiler.hpp"
#include "headers/exact_header.hpp"
#include "support/log.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"
#include "toolkit/bundled_headers.hpp"
#include "whittle/error.hpp"
#include "whittle/toolkit.hpp"

namespace whittle::compiler {
namespace {

void require_one_line(const std::vector<std::string>& values, std::string_view what) {
  for (const std::string& value : values) {
    if (trim(value).empty()) throw Error(ErrorKind::usage, concat(what, " is empty"));
    if (value.find_first_of(std::string_view("\n\r\0", 3)) == std::string::npos) continue;
    throw Error(ErrorKind::usage, concat(what, " must be one line of text: '", before(value, "\n"), "...'"));
  }
}

toolkit::Options sort_options(const Request& request) {
  require_one_line(request.defines, "a define");
  require_one_line(request.options, "an option");
  toolkit::Options options;
  options.include_dirs = request.include_dirs;
  for (const std::string& define : request.defines) options.macros.push_back("-D" + define);
  options.add(request.options);
  require_one_line(options.include_dirs, "an include folder");
  const bool has_two_targets = !request.arch.empty() && !options.arch.empty() && request.arch != options.arch;
  if (has_two_targets) {
    throw Error(ErrorKind::usage, concat("two targets are given, ", request.arch, " and ", options.arch));
  }
  if (options.arch.empty()) options.arch = request.arch;
  if (request.emit == Emit::ltoir && !options.link_time_optimized) options.add({"-dlto"});
  if (request.emit == Emit::tileir && !options.has_tile_code) options.add({"--enable-tile"});
  if (request.emit != Emit::ltoir && options.link_time_optimized) {
    throw Error(ErrorKind::usage, concat("-dlto makes LTO-IR, not ", to_string(request.emit), "; emit ltoir"));
  }
  return options;
}

/// nvcc's dialect always has what these options switch on, so all that is left of them is their macros. Returns whether
/// there was one.
bool take_nvcc_options(toolkit::Options& options) {
  const auto take = [&options](std::initializer_list<std::string_view> names, std::string_view macro) {
    const auto is_named = [&](std::string_view option) {
      return option.starts_with('-') && std::ranges::count(names, option.substr(option.starts_with("--") ? 2 : 1)) != 0;
    };
    if (std::erase_if(options.others, is_named) == 0) return false;
    options.macros.push_back(concat("-D", macro));
    return true;
  };
  const bool relaxes_constexpr = take({"expt-relaxed-constexpr"}, "__CUDACC_RELAXED_CONSTEXPR__");
  return take({"extended-lambda", "expt-extended-lambda"}, "__CUDACC_EXTENDED_LAMBDA__") || relaxes_constexpr;
}

void read_sources(const Request& request, headers::TranslationUnit& input) {
  input.paths.source_name = source_name_of(request);
  input.source = clean_source(request.source, input.name());
  if (trim(input.source).empty()) throw Error(ErrorKind::usage, concat("'", input.name(), "' is empty"));
  for (const auto& [header, text] : request.headers) input.headers.emplace(header, clean_source(text, header));
  input.kernels = request.kernels;
  input.names = request.names;
  require_one_line(input.name_expressions(), "a kernel's name");
}

void add_sent_folders(const FileListing& listing, const toolkit::Installation& installation,
                      std::vector<std::string>& folders) {
  for (const auto& [path, of_toolkit] : listing.include_dirs) {
    if (!of_toolkit) {
      folders.push_back(path);
    } else if (*of_toolkit < installation.include_dirs.size()) {
      folders.push_back(installation.include_dirs[*of_toolkit]);
    }
  }
}

toolkit::Target choose_target(const std::string& arch, Emit emit) {
  toolkit::Target target = toolkit::Target::parse(arch.empty() ? default_arch() : arch);
  if (target.is_virtual && emit == Emit::cubin) {
    throw Error(ErrorKind::usage,
                concat(target.name(), " has no cubin; use sm_", target.number, target.suffix, " or emit ptx"));
  }
  return target;
}

std::string list_targets(const std::vector<int>& architectures) {
  std::vector<std::string> names;
  names.reserve(architectures.size());
  for (const int number : architectures) names.push_back(concat("sm_", number));
  return join(names, ", ");
}

}  // namespace

std::string read_request_file(const Request& request) {
  if (!request.source.empty()) return {};
  if (request.file.empty()) throw Error(ErrorKind::usage, "the request has neither source text nor a file");
  return read_source(request.file);
}

Request with_source_text(Request request) {
  if (request.source.empty()) request.source = read_request_file(request);
  return request;
}

std::string source_name_of(const Request& request) { return request.file.empty() ? "source.cu" : request.file; }

Job::Job(Request given, const toolkit::Installation& installation, Caller from, std::shared_ptr<const SentFiles> sent)
    : request(std::move(given)), caller(from), emit(request.emit), header_mode(request.header_mode) {
  input.options = sort_options(request);
  is_for_nvcc = (!request.strict && take_nvcc_options(input.options)) || request.as_nvcc;
  if (is_for_nvcc && request.strict)
    throw Error(ErrorKind::usage, "a request cannot be both strict and in nvcc's dialect");
  read_sources(request, input);
  target_is_default = input.options.arch.empty();
  input.target = choose_target(input.options.arch, emit);
  input.nvrtc_identity = installation.identity;
  for (const std::string& folder : input.options.bundled_headers)
    toolkit::install_bundled_headers(installation, folder);
  // NVRTC searches only the folders that its caller names, and the drop-in must find what it would.
  std::vector<std::string>& folders = input.options.include_dirs;
  if (sent) add_sent_folders(sent->listing(), installation, folders);
  input.paths.sent = std::move(sent);
  if (caller != Caller::drop_in)
    folders.insert(folders.end(), installation.include_dirs.begin(), installation.include_dirs.end());
  if (caller == Caller::untrusted) input.paths.allow_list = std::make_shared<PathAllowList>(installation.include_dirs);

  if (!request.exact_header.empty()) {
    headers::use_exact_header(input, read_source(request.exact_header), request.exact_header);
    header_mode = HeaderMode::exact;
  } else if (header_mode == HeaderMode::exact) {
    throw Error(ErrorKind::usage, "exact headers need the path of one, which whittle-clang trim makes");
  }
  input.requested = input.options;
  input.paths.folders = input.requested.include_dirs;
  input.paths.folders.insert(input.paths.folders.begin(), folder_of(input.name()));
}

Digest Job::key() const {
  Hasher hasher = input.start_key();
  hasher.add("image").add(cache::kResultRevision).add(caller == Caller::drop_in ? "for the drop-in" : "");
  // The file's base name counts, because it is part of the symbols in unnamed namespaces.
  hasher.add(input.source).add(name_of(input.name())).add_all(input.options.macros);
  add_fields_as_given(hasher, request);
  if (is_for_nvcc) hasher.add("for nvcc");
  if (const std::string_view host = environment(dialect::kHostCompilerVariable); !host.empty()) hasher.add(host);
  return hasher.finish();
}

void Job::fit_to(const toolkit::NvrtcRelease& nvrtc) {
  may_use_minimal_header = nvrtc.is_at_least(12, 4);
  if (emit == Emit::tileir && !nvrtc.is_at_least(13, 3)) {
    throw Error(ErrorKind::environment,
                concat("Tile IR needs NVRTC 13.3 or later, and this is ", nvrtc.major, ".", nvrtc.minor));
  }
  toolkit::Target& target = input.target;
  if (nvrtc.has_architecture(target.number)) return;
  const std::vector<int>& known = nvrtc.architectures;
  const auto first_newer = std::ranges::upper_bound(known, target.number);
  const bool can_use_older_target = target_is_default && first_newer != known.begin();
  if (!can_use_older_target) {
    throw Error(target_is_default ? ErrorKind::environment : ErrorKind::usage,
                concat("unknown target '", target.name(), "'; ", nvrtc.name(), " has ", list_targets(known)));
  }
  log_info(
      concat(nvrtc.name(), " does not know the GPU's ", target.name(), ", so it makes PTX for the driver to finish"));
  target = {.number = *std::prev(first_newer), .suffix = {}, .is_virtual = true};
  if (emit == Emit::cubin) emit = Emit::ptx;
}

Request without_folders(const Job& job, std::string source, std::map<std::string, std::string> headers) {
  const toolkit::Options& options = job.input.options;
  Request request = job.request;
  request.source = std::move(source);
  request.headers = std::move(headers);
  request.file = job.input.name();
  request.as_nvcc = job.is_for_nvcc;
  request.arch = job.input.target.name();
  request.defines.clear();  // They are among the options now.
  request.options = options.others;
  request.options.insert(request.options.end(), options.macros.begin(), options.macros.end());
  for (const std::string& header : options.pre_includes) request.options.push_back("--pre-include=" + header);
  // An exact header is by now an in-memory header that the options pre-include.
  if (job.header_mode == HeaderMode::exact) request.header_mode = HeaderMode::stock;
  for_each_field(request, []<class Value>(RequestField field, Value& value) {
    if (field.sent == Sent::never) value = Value();
  });
  return request;
}

}  // namespace whittle::compiler
