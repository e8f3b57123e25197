#include "headers/preprocessor.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "image/diagnostics.hpp"
#include "slice/directives/raw_strings.hpp"
#include "slice/symbols/splitter.hpp"
#include "support/text.hpp"

namespace whittle::headers {
namespace {

Preprocessed run_front_end(const toolkit::Nvrtc& nvrtc, toolkit::Program& program,
                           std::initializer_list<std::string_view> flags) {
  if (!files_may_grow_to(slice::kMaxTextBytes))
    throw slice::Unsliceable("ulimit -f leaves too little room for the preprocessed text");
  try {
    const File output = File::anonymous();
    for (const std::string_view flag : flags) program.options.push_back(concat("-Xcudafe=", flag));
    program.options.push_back("-Xcudafe=--output=" + output.path());
    program.name_expressions.clear();
    // The status is an error even where all went well, since no code was made.
    toolkit::ProgramOutput result = nvrtc.compile(program);
    Preprocessed preprocessed{output.read(slice::kMaxTextBytes + 1), std::move(result.log)};
    if (image::has_error(preprocessed.log) && result.status == NVRTC_ERROR_COMPILATION && !preprocessed.text.empty()) {
      throw PreprocessorError(std::move(preprocessed.log));
    }
    if (preprocessed.text.size() > slice::kMaxTextBytes) {
      throw slice::Unsliceable(concat("the preprocessed text is over ", slice::kMaxTextBytes >> 20U, " MiB"));
    }
    // Output that names the last file is complete.
    if (preprocessed.text.rfind(kNameMap) == std::string::npos) {
      throw slice::Unsliceable(concat("NVRTC gives no preprocessed text: ", before(preprocessed.log, "\n")));
    }
    return preprocessed;
  } catch (const std::system_error& error) {
    throw slice::Unsliceable(error.what());
  }
}

}  // namespace

Preprocessed preprocess(const toolkit::Nvrtc& nvrtc, toolkit::Program program) {
  Preprocessed preprocessed = run_front_end(nvrtc, program, {"-E"});
  const auto read = [&program](const std::string& file) {
    if (file == program.name) return program.source;
    if (const auto header = program.headers.find(file); header != program.headers.end()) return header->second;
    const std::optional<File> opened = File::try_open(file, O_RDONLY | O_NONBLOCK);
    return opened && S_ISREG(opened->stamp().mode) ? opened->read() : "";
  };
  slice::restore_raw_strings(preprocessed.text, program.options, read);
  return preprocessed;
}

Listing list_files_and_macros(const toolkit::Nvrtc& nvrtc, toolkit::Program program) {
  const std::string text = run_front_end(nvrtc, program, {"-M", "--list_macros"}).text;
  const size_t macros = text.find("\n#define ", text.find(concat(": ", kNameMap)));
  if (macros == std::string::npos) throw slice::Unsliceable("NVRTC lists no macros");
  Listing listing{.files = {}, .macros = text.substr(macros + 1)};
  const std::vector<std::string_view> rules = split(std::string_view(text).substr(0, macros), '\n');
  // Each line is "target: file", and the first names the source.
  const size_t target_length = rules[0].size() - std::min(rules[0].size(), program.name.size());
  if (!rules[0].ends_with(program.name)) throw slice::Unsliceable("NVRTC's list of files is in an unknown form");
  for (size_t i = 1; i < rules.size(); ++i) {
    const std::string_view file = rules[i].substr(std::min(target_length, rules[i].size()));
    if (file != kBuiltinHeader && file != kNameMap) listing.files.emplace_back(file);
  }
  return listing;
}

std::string unskippable_macros(const toolkit::Nvrtc& nvrtc, std::vector<std::string> code_options) {
  code_options.emplace_back(kSkipBuiltinHeader);
  Listing listing =
      list_files_and_macros(nvrtc, {.source = "\n", .name = "probe.cu", .options = std::move(code_options)});
  if (!listing.files.empty()) throw slice::Unsliceable("NVRTC reads '" + listing.files[0] + "' in every compile");
  if (contains(listing.macros, "#define __global__ "))
    throw slice::Unsliceable("NVRTC cannot skip its built-in header");
  return std::move(listing.macros);
}

uint32_t first_skippable_line(const toolkit::Nvrtc& nvrtc) {
  const std::string_view guard = before(after(kSkipBuiltinHeader, "-D"), "=");
  return 1 + static_cast<uint32_t>(std::ranges::count(before(nvrtc.builtin_header(), guard), '\n'));
}

}  // namespace whittle::headers
