#include "program.hpp"

#include <algorithm>
#include <array>

#include "drop_in_compiler.hpp"
#include "statistics.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::drop_in {
namespace {

/// Whittle trims and reorders options, and so would accept spellings that NVRTC rejects or reads in another way.
bool is_oddly_spelled(std::string_view option, std::string_view previous) {
  if (option.empty() || trim(option) != option) return true;
  const auto has_joined_value = [](std::string_view word) {
    return word.size() > 2 && word[0] == '-' && contains("IDU", word.substr(1, 1));
  };
  const bool takes_no_value = contains(previous, "=") || has_joined_value(previous) || previous.ends_with("-pch");
  if (!option.starts_with('-')) return !previous.starts_with('-') || takes_no_value;
  if (has_joined_value(option)) return option[2] == '=' || std::isspace(static_cast<unsigned char>(option[2])) != 0;
  const std::string_view value = after(option, "=");
  return before(option, "=").find_first_of(" \t") != std::string_view::npos || trim(value) != value ||
         (contains(option, "=") && value.empty());
}

/// With these, NVRTC would have something to say about the parts of the toolkit's headers that a slice leaves out.
bool raises_diagnostics(std::string_view option) {
  constexpr std::array kParts{"diag-error", "diag-warn", "Werror", "as-error", "Wreorder", "Wconversion"};
  return std::ranges::any_of(kParts, [option](const char* part) { return contains(option, part); });
}

/// Says why Whittle should not try this compile. It handles only spellings that it is sure to read as NVRTC does.
std::string reason_to_pass(const std::vector<std::string>& given, const toolkit::Options& sorted) {
  const auto is_target = [](const std::string& option) {
    return option.starts_with("-arch") || option.starts_with("--gpu-architecture");
  };
  if (std::ranges::count_if(given, is_target) > 1) return "it has two targets";
  if (sorted.has_tile_code) return "it may have Tile code";
  for (size_t i = 0; i < given.size(); ++i) {
    if (is_oddly_spelled(given[i], i == 0 ? "" : given[i - 1])) return concat("of the option '", given[i], "'");
  }
  for (const std::string& option : sorted.others) {
    const bool only_silences = option.starts_with("-Xcudafe=--diag_suppress=") && !contains(after(option, "--"), "-");
    const bool is_handled = only_silences || toolkit::concerns_only_code(option);
    if (!is_handled || raises_diagnostics(option)) return concat("of the option '", option, "'");
  }
  return {};
}

/// With these options NVRTC may precompile the headers if it likes, and a slice saves more than that would. Those that
/// name a precompiled file are not among them, and neither is any that NVRTC would reject.
bool only_allows_precompiling(std::string_view option) {
  if (!option.starts_with('-')) return false;
  option.remove_prefix(option.starts_with("--") ? 2 : 1);
  const std::string_view name = before(option, "=");
  const std::string value(after(option, "="));
  if (name == "pch-dir") return stamp_of(value).value_or(FileStamp()).is_folder();
  const bool is_switch = name == "pch-verbose" || name == "pch-messages" || name == "instantiate-templates-in-pch";
  return option == "pch" || (is_switch && (value == "true" || value == "false"));
}

bool is_well_formed(int count, const char* const* options) {
  return count == 0 || (count > 0 && options != nullptr && std::count(options, options + count, nullptr) == 0);
}

/// Returns NVRTC's own default target, which is not the GPU's.
std::string default_target(const toolkit::NvrtcRelease& nvrtc) {
  return concat("compute_", nvrtc.major == 12 ? 52 : nvrtc.architectures.at(0));
}

}  // namespace

Program::Program(RealLibrary& library, Handle handle, const char* source, const char* name,
                 std::span<const char* const> texts, std::span<const char* const> names)
    : library_(library), handle_(handle) {
  request_.source = source;
  request_.file = name == nullptr || name[0] == '\0' ? "default_program" : name;
  request_.strict = environment(kLenientVariable) != "1";
  if (request_.source.empty()) request_.source = "// Nothing.\n";  // CuPy compiles that, to learn the version.
  is_handed_over_ = request_.source.starts_with(kByteOrderMark);   // Whittle would accept the mark, and NVRTC does not.
  for (size_t i = 0; i < texts.size(); ++i) {
    is_handed_over_ |= texts[i] == nullptr || names[i] == nullptr ||
                       std::string_view(texts[i]).starts_with(kByteOrderMark) ||
                       !request_.headers.emplace(names[i], texts[i]).second;
  }
}

Status Program::compile_really(int count, const char* const* options) const {
  try {
    if (is_well_formed(count, options)) library_.compiler().nvrtc().note_foreign_compile({options, options + count});
  } catch (const Error& problem) {
    log_debug(problem.what());  // Whittle cannot load this library, and so compiles nothing with it.
  }
  return library_.call("nvrtcCompileProgram", handle_, count, options);
}

Status Program::compile_really() const {
  std::vector<const char*> options;
  options.reserve(options_.size());
  for (const std::string& option : options_) options.push_back(option.c_str());
  return compile_really(static_cast<int>(options.size()), options.data());
}

RealLibrary& Program::hand_over() {
  if (!std::exchange(is_handed_over_, true) && image_) {
    const Stopwatch stopwatch;
    log_info(concat("NVRTC compiles ", request_.file, " too, to answer a call that Whittle cannot"));
    compile_really();
    record(Outcome::fallback, stopwatch.seconds());
  }
  return library_;
}

Status Program::add_name(const char* expression) {
  const Status status = (image_ ? hand_over() : library_).call("nvrtcAddNameExpression", handle_, expression);
  if (status == kSuccess) request_.names.emplace_back(expression);
  return status;
}

Status Program::compile(int count, const char* const* options) {
  if (image_ || !is_well_formed(count, options)) hand_over();
  const Stopwatch stopwatch;
  Outcome outcome = Outcome::passed_on;
  try {
    if (is_handed_over_) throw Error(ErrorKind::usage, "it is of a kind that Whittle does not handle");
    const toolkit::NvrtcRelease& nvrtc = library_.compiler().nvrtc().release();
    if (nvrtc.major < 12) throw Error(ErrorKind::usage, "its NVRTC is older than 12.0");
    options_.assign(options, options + count);
    request_.options = options_;
    if (nvrtc.is_at_least(12, 8)) std::erase_if(request_.options, only_allows_precompiling);
    toolkit::Options sorted;
    sorted.add(request_.options);
    if (const std::string reason = reason_to_pass(options_, sorted); !reason.empty())
      throw Error(ErrorKind::usage, reason);
    request_.arch = sorted.arch.empty() ? default_target(nvrtc) : sorted.arch;
    request_.emit =
        sorted.link_time_optimized ? Emit::ltoir : (request_.arch.starts_with("compute_") ? Emit::ptx : Emit::cubin);
    // Slicing would thin out the debug information.
    request_.header_mode = sorted.debug ? HeaderMode::stock : HeaderMode::sliced;
    outcome = Outcome::fallback;
    image_ = library_.compiler().compile(request_);
    // What ptxas says comes with a final zero of its own.
    log_ = image_->log();
    if (contains("\n" + log_, "\nptxas info ") || contains("\n" + log_, "\nptxas warning ")) log_ += '\0';
    record(image_->report().cache == CacheOutcome::miss ? Outcome::compiled : Outcome::hit, stopwatch.seconds());
    return kSuccess;
  } catch (const std::exception& problem) {
    log_info(concat("NVRTC compiles ", request_.file, " by itself: ", before(problem.what(), "\n")));
  }
  is_handed_over_ = true;
  const Status status = compile_really(count, options);
  record(status == kSuccess ? outcome : Outcome::rejected, stopwatch.seconds());
  return status;
}

std::optional<std::string_view> Program::output(Part part) const {
  if (is_handed_over_ || !image_) return std::nullopt;
  const detail::ImageData& data = *image_->data();
  const auto with_zero = [](const std::string& text) { return std::string_view(text.c_str(), text.size() + 1); };
  if (part == Part::log) return with_zero(log_);
  if (part == Part::ptx) return with_zero(data.emit == Emit::ptx ? data.code : data.ptx);
  return data.emit == (part == Part::cubin ? Emit::cubin : Emit::ltoir) ? data.code : std::string_view();
}

const char* Program::lowered_name(std::string_view expression) const {
  if (is_handed_over_ || !image_) return nullptr;
  const std::vector<detail::LoweredName>& names = image_->data()->names;
  const auto found = std::ranges::find(names, expression, &detail::LoweredName::expression);
  return found == names.end() ? nullptr : found->symbol.c_str();
}

}  // namespace whittle::drop_in
