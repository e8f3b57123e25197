#include "compile/builder.hpp"

#include <algorithm>

#include "compile/dependency_finder.hpp"
#include "compile/kernel_list.hpp"
#include "compile/leniency.hpp"
#include "compile/log_lines.hpp"
#include "compile/preprocessor.hpp"
#include "compile/sliced_program.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"
#include "whittle/toolkit.hpp"

namespace whittle::compile {
namespace {

constexpr std::string_view kMinimalHeaderName = "whittle/intrinsics.h";

std::string first_error(std::string_view log) {
  for (const Diagnostic& diagnostic : parse_diagnostics(log)) {
    if (diagnostic.severity == Severity::error)
      return concat(diagnostic.file, "(", diagnostic.line, "): ", diagnostic.message);
  }
  return std::string(before(log, "\n"));
}

/// For a source whose only kernels are templates, of which nobody asked for an instance.
std::string template_warnings(const Job& job, const slice::Unit& unit) {
  std::string warnings;
  for (const DeclaredKernel& kernel : declared_kernels(unit)) {
    const std::string line =
        concat(name_of(job.name()), ": warning: no kernel was compiled: ", instantiation_hint(kernel.name), "\n");
    if (kernel.is_template && !contains(warnings, line)) warnings += line;
  }
  return warnings;
}

Job with_minimal_header(Job job) {
  job.headers.emplace(kMinimalHeaderName, minimal_header());
  job.options.macros.emplace_back(kSkipBuiltinHeader);
  job.options.pre_includes.emplace(job.options.pre_includes.begin(), kMinimalHeaderName);
  return job;
}

class Builder {
 public:
  Builder(const Job& job, Workshop& workshop) : job_(job), workshop_(workshop) {}

  /// Empty where stock headers must decide.
  std::optional<Built> try_sliced() {
    try {
      return build_sliced();
    } catch (const PreprocessorError& error) {
      failure_log_ = error.log;
      fallback_reason_ = error.what();
      is_rejected_ = true;
    } catch (const slice::Unsliceable& problem) {
      fallback_reason_ = problem.what();
    }
    return std::nullopt;
  }

  Built build_whole() {
    if (job_.header_mode == HeaderMode::minimal) return build_whole(with_minimal_header(job_), HeaderMode::minimal);
    return build_whole(job_, job_.header_mode == HeaderMode::exact ? HeaderMode::exact : HeaderMode::stock);
  }

  const std::string& fallback_reason() const { return fallback_reason_; }

  /// Whether try_sliced has shown that stock NVRTC rejects the source too, for reasons that nvcc would not have.
  bool is_meant_for_nvcc() const { return is_rejected_ && may_be_meant_for_nvcc(failure_log_); }

  /// With the errors of try_sliced.
  [[noreturn]] void fail_sliced() const {
    toolkit::ProgramOutput output;
    output.status = NVRTC_ERROR_COMPILATION;
    output.log = parsed_ ? blame_host_code(failure_log_, job_, parsed_->unit()) : failure_log_;
    if (output.log.empty())
      output.log = concat(job_.name(), ": error: its host code cannot be left out: ", fallback_reason_);
    fail(output);
  }

 private:
  Built build_sliced() {
    if (!job_.effective.uses_files.empty())
      throw slice::Unsliceable("the option " + job_.effective.uses_files + " is given");
    ParsedSource& parsed = parsed_.emplace(job_, workshop_);
    slice::Slice slice;
    const toolkit::Program program = workshop_.timeline.measure("slice", [&] {
      slice = slice::reach(parsed.unit(), job_.policy());
      return sliced_program(job_, parsed, slice);
    });
    const auto generate = [&] {
      toolkit::Program whole = program;
      whole.source.insert(0, parsed.undefinitions());
      return generate_code(std::move(whole), job_, workshop_);
    };
    Generated generated = generate();
    parsed.wait_for_index();
    if (!parsed.reused_index() && !parsed.undefinitions().empty()) generated = generate();
    if (const std::string macro = parsed.macro_in_pragma(); !macro.empty() && !job_.is_lenient) {
      throw slice::Unsliceable(concat("a pragma uses the macro ", macro));
    }
    std::string& log = generated.output.log;
    slice::SourceAligner aligner = aligner_for(job_);
    log = join_logs(parsed.log(), restore_source_lines(log, aligner));
    if (!generated.output.succeeded()) {
      failure_log_ = log;
      is_rejected_ = contains(log, "JIT mode");
      throw slice::Unsliceable("the slice does not compile: " + first_error(log));
    }

    Built built{.image = describe(generated, HeaderMode::sliced),
                .dependencies = {},
                .reused_index = parsed.reused_index(),
                .tokens = count_tokens(parsed.unit(), slice)};
    if (const auto dependencies = parsed.dependencies()) built.dependencies = *dependencies;
    pin(spelled_file_names(program.source, parsed.unit()), built);
    return built;
  }

  Built build_whole(const Job& job, HeaderMode mode) {
    const toolkit::Program program = job.stock_program();
    // Listed first and read last, so that a file which comes or goes in between is noticed.
    const std::optional<std::vector<std::string>> files = list_files(job, program);
    Generated generated = generate_code(program, job, workshop_);
    if (!generated.output.succeeded()) fail(generated.output);
    if (!fallback_reason_.empty()) log_info(concat(job.name(), " needed stock headers: ", fallback_reason_));

    Built built{.image = describe(generated, mode), .dependencies = {}, .reused_index = false, .tokens = {}};
    if (!files) return built;
    slice::SourceScanner scanner = scanner_for(job_);
    built.dependencies =
        workshop_.timeline.measure("cache", [&] { return find_dependencies(job, *files, workshop_.clock, scanner); });
    if (reads_the_clock(scanner)) built.dependencies.reset();
    const std::initializer_list<std::string_view> kFileMacros{"__FILE__", "__BASE_FILE__", "assert", "__builtin_FILE",
                                                              "__builtin_source_location"};
    const bool may_spell_paths =
        std::ranges::any_of(kFileMacros, [&scanner](std::string_view name) { return scanner.spells(name); });
    pin(may_spell_paths ? std::set{job.name()} : std::set<std::string>(), built);
    return built;
  }

  /// Empty where the files cannot be known.
  std::optional<std::vector<std::string>> list_files(const Job& job, const toolkit::Program& program) {
    if (!job.effective.uses_files.empty()) return std::nullopt;
    slice::SourceScanner scanner;
    if (scanner.add(job.source, false); scanner.lookups()[0].empty() && job.effective.pre_includes.empty()) {
      return std::vector<std::string>();
    }
    try {
      return workshop_.timeline.measure("cache", [&] {
        workshop_.clock.let_earlier_writes_settle();
        return list_files_and_macros(workshop_.nvrtc, program).files;
      });
    } catch (const slice::Unsliceable&) {
      return std::nullopt;
    }
  }

  /// Ties a result that holds paths to the place where it was made, or if they are all in include folders, to those.
  /// So it still serves a source that comes from a new temporary folder each time, as CuPy's do.
  void pin(std::set<std::string> files, Built& built) const {
    for (const Diagnostic& diagnostic : parse_diagnostics(built.image.log)) {
      if (!diagnostic.file.empty()) files.insert(diagnostic.file);
    }
    const std::vector<std::string>& folders = job_.place.folders;
    const auto is_included = [&](const std::string& file) {
      const auto holds = [&file](const std::string& folder) {
        return folder.starts_with('/') && file.starts_with(path_in(folder, ""));
      };
      return file != job_.name() && !holds(folders[0]) && std::any_of(folders.begin() + 1, folders.end(), holds);
    };
    if (!built.dependencies || built.dependencies->place || (files.empty() && !job_.code_holds_paths())) return;
    // The notes of a warning may name any file.
    const bool is_loose =
        !job_.code_holds_paths() && built.image.log.empty() && std::ranges::all_of(files, is_included);
    built.dependencies->place = is_loose ? job_.place.include_digest() : job_.place.digest();
  }

  detail::ImageData describe(Generated& generated, HeaderMode mode) const {
    toolkit::ProgramOutput& output = generated.output;
    detail::ImageData image;
    if (!job_.mimics_nvrtc) image.kernels = list_kernels(job_, generated, parsed_ ? &parsed_->unit() : nullptr);
    const std::vector<std::string> expressions = job_.name_expressions();
    for (size_t i = 0; i < expressions.size(); ++i) image.names.push_back({expressions[i], output.lowered_names[i]});
    image.emit = job_.emit;
    if (job_.mimics_nvrtc && job_.emit != Emit::ptx) image.ptx = std::move(output.ptx);
    image.code =
        std::move(job_.emit == Emit::cubin ? output.cubin : (job_.emit == Emit::ptx ? output.ptx : output.ltoir));
    if (image.code.empty())
      throw Error(ErrorKind::usage, concat("with these options NVRTC makes no ", to_string(job_.emit)));
    image.code_digest = digest_of(image.code);
    image.arch = job_.target.name();
    image.log = std::move(output.log);
    image.header_mode = mode;
    image.fallback_reason = fallback_reason_;
    image.is_lenient = job_.is_lenient;
    if (parsed_ && !job_.mimics_nvrtc && image.kernels.empty() && job_.emit != Emit::ltoir)
      image.log += template_warnings(job_, parsed_->unit());
    return image;
  }

  [[noreturn]] void fail(const toolkit::ProgramOutput& output) const {
    const bool is_bad_option = output.status == NVRTC_ERROR_INVALID_OPTION ||
                               output.log.starts_with("Command-line error") ||
                               contains(output.log, "ptxas fatal   : Unknown option");
    if (is_bad_option)
      throw Error(ErrorKind::usage, std::string(trim(before(output.log, "\n\n"))), "nvrtcCompileProgram",
                  output.status);
    if (output.status != NVRTC_ERROR_COMPILATION && output.status != NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID) {
      throw Error(ErrorKind::environment, concat(workshop_.nvrtc.describe(output.status), ": ", trim(output.log)),
                  "nvrtcCompileProgram", output.status);
    }
    const std::vector<DeclaredKernel> kernels =
        parsed_ ? declared_kernels(parsed_->unit()) : std::vector<DeclaredKernel>();
    throw CompileError(output.log, hints_for(output.log, job_, kernels), "nvrtcCompileProgram", output.status);
  }

  const Job& job_;
  Workshop& workshop_;
  std::optional<ParsedSource> parsed_;
  std::string fallback_reason_;
  std::string failure_log_;
  bool is_rejected_ = false;
};

Built build_leniently(const Job& job, const UserHeaders& user_headers, Workshop& workshop) {
  const Job lenient = make_lenient(job, user_headers);
  Builder builder(lenient, workshop);
  if (std::optional<Built> built = builder.try_sliced()) return std::move(*built);
  builder.fail_sliced();
}

}  // namespace

Built build(const Job& job, Workshop& workshop) {
  if (job.header_mode == HeaderMode::minimal && !workshop.nvrtc.is_at_least(12, 4)) {
    Job sliced = job;
    sliced.header_mode = HeaderMode::sliced;
    Built built = build(sliced, workshop);
    if (built.image.fallback_reason.empty()) built.image.fallback_reason = "minimal headers need NVRTC 12.4 or later";
    return built;
  }
  const bool slices = job.header_mode == HeaderMode::sliced;
  Builder builder(job, workshop);
  if (std::optional<Built> built = slices ? builder.try_sliced() : std::nullopt) return std::move(*built);
  if (job.mimics_nvrtc && slices) throw Error(ErrorKind::compile, builder.fallback_reason());
  if (job.mimics_nvrtc) return builder.build_whole();

  if (contains(job.source, "include") || !job.options.pre_includes.empty()) workshop.clock.let_earlier_writes_settle();
  const UserHeaders user_headers = find_user_headers(job, workshop.installation);
  if (Job cleaned = job; job.copied_headers.empty() && replace_marked_headers(cleaned, user_headers))
    return build(cleaned, workshop);

  const bool may_be_lenient = slices && !job.is_strict && job.effective.uses_files.empty();
  if (!may_be_lenient || !builder.is_meant_for_nvcc()) {
    try {
      return builder.build_whole();
    } catch (const CompileError& error) {
      if (!may_be_lenient || !may_be_meant_for_nvcc(error.log())) throw;
    }
  }
  return build_leniently(job, user_headers, workshop);
}

}  // namespace whittle::compile
