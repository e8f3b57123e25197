#include "toolkit/nvrtc.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include "support/log.hpp"
#include "support/text.hpp"
#include "toolkit/isolation.hpp"
#include "toolkit/nvrtc_instances.hpp"
#include "toolkit/options.hpp"
#include "whittle/error.hpp"

namespace whittle::toolkit {

bool NvrtcRelease::has_architecture(int number) const { return std::ranges::binary_search(architectures, number); }

std::string NvrtcRelease::name() const { return concat("NVRTC ", major, ".", minor); }

const Nvrtc& Nvrtc::load(const Installation& installation) {
  static std::mutex mutex;
  // The map is never destroyed, because a thread may outlive main.
  static auto* const loaded = new std::map<std::string, Nvrtc>;
  const std::lock_guard lock(mutex);
  return loaded->try_emplace(installation.library, installation).first->second;
}

Nvrtc::Nvrtc(const Installation& installation)
    : library_(installation.library, std::string(kInstallNvrtc)),
      instances_(std::make_unique<NvrtcInstances>(*this, installation)) {
  check(nvrtcVersion(&release_.major, &release_.minor), "nvrtcVersion");
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
  release_.architectures.resize(static_cast<size_t>(count));
  check(nvrtcGetSupportedArchs(release_.architectures.data()), "nvrtcGetSupportedArchs");
  // NVRTC opens this by its bare name, which fails outside the loader's path unless it is loaded already.
  const std::string builtins = concat("libnvrtc-builtins.so.", release_.major, ".", release_.minor);
  const SharedLibrary library(contains(installation.builtins, builtins) ? installation.builtins : builtins,
                              concat("it belongs beside ", installation.library));
  if (auto* const get_header = library.find<const char*(size_t*)>("getBuiltinHeader")) {
    size_t size = 0;
    const char* text = get_header(&size);
    builtin_header_ = {text, size};
  }
  log_debug(concat("loaded ", release_.name(), " from ", installation.library));
}

Nvrtc::~Nvrtc() = default;

void Nvrtc::check(nvrtcResult status, const char* call) const {
  if (status == NVRTC_SUCCESS) return;
  throw Error(status == NVRTC_ERROR_INVALID_INPUT ? ErrorKind::usage : ErrorKind::environment,
              concat(call, " failed: ", describe(status)), call, status);
}

void Nvrtc::install_bundled_headers(const std::string& folder) const {
  constexpr const char* kCall = "nvrtcInstallBundledHeaders";
  auto* const install = library_.find<nvrtcResult(const char*, unsigned, const char**)>(kCall);
  if (install == nullptr)
    throw Error(ErrorKind::usage, concat(release_.name(), " has no bundled headers; they came with 13.3"));
  const char* cause = nullptr;
  if (const nvrtcResult status = install(folder.c_str(), 0, &cause); status != NVRTC_SUCCESS) {
    throw Error(
        ErrorKind::environment,
        concat("NVRTC cannot write its headers into '", folder, "': ", cause != nullptr ? cause : describe(status)),
        kCall, status);
  }
}

ProgramOutput Nvrtc::compile(const Program& program) const {
  const std::string lasting = lasting_options(program.options);
  for (;;) {
    const Nvrtc& instance = instances_->instance_for(lasting);
    ProgramOutput output;
    run_isolated([&] { output = instance.compile_here(program); });
    // A foreign compile on another thread may have changed that instance meanwhile.
    if (&instances_->instance_for(lasting) == &instance) return output;
  }
}

void Nvrtc::note_foreign_compile(const std::vector<std::string>& options) const {
  instances_->note_foreign_compile(lasting_options(options));
}

ProgramOutput Nvrtc::compile_here(const Program& program) const {
  std::vector<const char*> header_names;
  std::vector<const char*> header_texts;
  for (const auto& [name, text] : program.headers) {
    header_names.push_back(name.c_str());
    header_texts.push_back(text.c_str());
  }
  std::vector<const char*> options;
  options.reserve(program.options.size() + 2);
  for (const std::string& option : program.options) options.push_back(option.c_str());
  const auto is_given = [&program](std::string_view name) { return contains(join(program.options, " "), name); };
  if (!is_given("-modify-stack-limit")) options.push_back("-modify-stack-limit=false");
  // NVRTC's own cache lives in the driver, which it would initialise.
  if (release_.is_at_least(12, 9) && !is_given("-no-cache")) options.push_back("--no-cache");

  nvrtcProgram handle = nullptr;
  check(nvrtcCreateProgram(&handle, program.source.c_str(), program.name.c_str(), static_cast<int>(header_names.size()),
                           header_texts.data(), header_names.data()),
        "nvrtcCreateProgram");
  const auto destroy = [this](nvrtcProgram* owned) { nvrtcDestroyProgram(owned); };
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&handle, destroy);
  for (const std::string& expression : program.name_expressions) {
    check(nvrtcAddNameExpression(handle, expression.c_str()), "nvrtcAddNameExpression");
  }

  const auto fetch = [handle](auto* get_size, auto* get, bool is_text) {
    size_t size = 0;
    if (get_size(handle, &size) != NVRTC_SUCCESS || size == 0) return std::string();
    std::string bytes(size, '\0');
    if (get(handle, bytes.data()) != NVRTC_SUCCESS) return std::string();
    if (is_text) bytes.erase(bytes.find_last_not_of('\0') + 1);
    return bytes;
  };
  ProgramOutput output;
  output.status = nvrtcCompileProgram(handle, static_cast<int>(options.size()), options.data());
  output.log = fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog, true);
  // NVRTC may put a zero byte before ptxas's errors, which would cut an exception's what() short.
  std::erase(output.log, '\0');
  if (!output.succeeded()) return output;
  output.ptx = fetch(nvrtcGetPTXSize, nvrtcGetPTX, true);
  output.cubin = fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN, false);
  output.ltoir = fetch(nvrtcGetLTOIRSize, nvrtcGetLTOIR, false);
  if (get_tile_ir_ != nullptr) output.tile_ir = fetch(get_tile_ir_size_, get_tile_ir_, false);
  for (const std::string& expression : program.name_expressions) {
    const char* lowered = nullptr;
    check(nvrtcGetLoweredName(handle, expression.c_str(), &lowered), "nvrtcGetLoweredName");
    output.lowered_names.emplace_back(lowered);
  }
  return output;
}

}  // namespace whittle::toolkit
