#include "helpers.hpp"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "toolkit/nvrtc.hpp"

namespace whittle::testing {
namespace {

std::filesystem::path programs_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace

std::string source_path(std::string_view relative) {
  return (programs_folder() / WHITTLE_SOURCE_FROM_PROGRAMS / relative).lexically_normal();
}

std::string program_path(std::string_view name) { return programs_folder() / name; }

std::vector<std::string> kernels_in(std::string_view folder) {
  std::vector<std::string> paths;
  for (const auto& item : std::filesystem::directory_iterator(source_path(folder))) {
    if (item.path().extension() == ".cu") paths.push_back(path_in(folder, item.path().filename().native()));
  }
  std::ranges::sort(paths);
  return paths;
}

std::string write_file(const std::string& path, std::string_view text) {
  make_private_folders(folder_of(path));
  File(path, O_WRONLY | O_CREAT | O_TRUNC).write(text);
  return path;
}

std::string as_test_name(std::string_view text) {
  std::string name(text);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

Finished whittle_cli(std::vector<std::string> arguments, std::vector<std::string> variables, const std::string& input) {
  arguments.insert(arguments.begin(), program_path("whittle"));
  Finished done = run_process(std::move(arguments), std::move(variables), input);
  // AddressSanitizer remarks on NVRTC's own stack, once in each process.
  std::vector<std::string_view> lines = split(done.errors, '\n');
  std::erase_if(lines, [](std::string_view line) {
    return kIsSanitized && (contains(line, "WARNING: ASan") || contains(line, "False positive error") ||
                            contains(line, "sanitizers/issues"));
  });
  done.errors = join(lines, "\n");
  return done;
}

Compiler private_compiler() { return Compiler({.cache = {.use_disk = false}}); }

Request ptx_request(std::string source) { return {.source = std::move(source), .arch = "sm_90", .emit = Emit::ptx}; }

std::string storing(std::string_view expression, std::string_view before) {
  return concat(before, "\nextern \"C\" __global__ void probe(int* out) { *out = ", expression, "; }\n");
}

bool has_constant(const Image& image, int value) { return contains(image.code(), concat(", ", value, ";")); }

::testing::AssertionResult slices_like_stock(const Request& request) {
  const Compiler compiler({.cache = {.use_disk = false, .reuse_images = false}});
  // The first compile guesses which bodies it needs, and the second has only those that the first used.
  for (const char* state : {"cold: ", "learned: "}) {
    const Verification verification = compiler.verify(request);
    if (verification.header_mode != request.header_mode)
      return ::testing::AssertionFailure()
             << state << "fell back: " << compiler.compile(request).report().fallback_reason;
    if (!verification.differences.empty())
      return ::testing::AssertionFailure() << state << join(verification.differences, "\n");
    if (verification.functions == 0) return ::testing::AssertionFailure() << "no function was compared";
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult has_text(std::string_view whole, std::string_view part) {
  if (contains(whole, part)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "no '" << part << "' in:\n" << whole.substr(0, 2000);
}

::testing::AssertionResult fails_with(ErrorKind kind, std::string_view text, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() != kind) return ::testing::AssertionFailure() << "another kind of error: " << error.what();
    return has_text(error.what(), text);
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

bool is_builtin_constant(const image::PtxDefinition& definition) {
  return definition.kind == image::PtxDefinition::Kind::variable && contains(definition.symbol, "2nv6target");
}

bool nvrtc_is_at_least(int major, int minor) {
  return toolkit::Nvrtc::load(toolkit::find_installation({})).release().is_at_least(major, minor);
}

bool has_gpu() {
  try {
    return Context::device_count() > 0;
  } catch (const Error&) {
    return false;
  }
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name), previous_(environment(name)) {
  ::setenv(name, value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (previous_.empty()) {
    ::unsetenv(name_);
  } else {
    ::setenv(name_, previous_.c_str(), 1);
  }
}

void Gpu::SetUp() {
  if (!has_gpu()) GTEST_SKIP() << "this machine has no GPU";
}

}  // namespace whittle::testing

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const whittle::cli::ScratchFolder cache;  // The user's own cache stays as it is.
  const whittle::testing::ScopedVariable variable("WHITTLE_CACHE_DIR", cache.path());
  for (const char* name : {"WHITTLE_SERVER", "WHITTLE_SHARED_CACHE", "WHITTLE_TOKEN"}) ::unsetenv(name);
  return RUN_ALL_TESTS();
}
