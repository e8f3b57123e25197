#include "dialect/host_compiler.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/archive.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::dialect {
namespace {

std::string find_program(std::string_view name) {
  if (contains(name, "/")) return std::string(name);
  for (const std::string_view folder : split(environment("PATH"), ':')) {
    std::string path = path_in(folder, name);
    if (folder.starts_with('/') && ::access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

std::optional<HostCompiler> ask(const std::string& program, const std::string& standard) {
  const Finished run = run_process({program, "-std=" + standard, "-x", "c++", "-E", "-dM", "-v", "-"}, {"LC_ALL=C"});
  if (!contains(run.output, "#define __GNUG__") || contains(run.output, "__clang__")) return std::nullopt;
  HostCompiler compiler{.include_dirs = {}, .macros = run.output};
  const std::string_view list = before(after(run.errors, "#include <...> search starts here:"), "End of search list");
  for (const std::string_view line : split(list, '\n')) {
    std::error_code missing;
    const std::string folder = std::filesystem::canonical(trim(line), missing);
    if (!missing) compiler.include_dirs.push_back(folder);
  }
  return compiler;
}

std::optional<HostCompiler> ask_once(const std::string& program, const std::string& standard, cache::Cache& cache) {
  const std::optional<FileStamp> stamp = stamp_of(program);
  if (!stamp) return std::nullopt;
  Hasher hasher;
  hasher.add("host compiler").add(program).add(stamp->size).add(static_cast<uint64_t>(stamp->modified)).add(standard);
  const Digest key = hasher.add(environment("CPATH")).add(environment("CPLUS_INCLUDE_PATH")).finish();
  std::optional<HostCompiler> compiler = decode<HostCompiler>(cache.find_note(key).value_or(""));
  // A wrapper such as ccache stays the same when the compiler behind it is replaced.
  const auto exists = [](const std::string& folder) { return stamp_of(folder).has_value(); };
  if (compiler && std::ranges::all_of(compiler->include_dirs, exists)) return compiler;
  compiler = ask(program, standard);
  if (compiler) cache.insert_note(key, encode(*compiler));
  return compiler;
}

}  // namespace

std::string host_compiler_path() {
  const std::string_view named = environment(kHostCompilerVariable);
  return named == "none" ? "" : find_program(named.empty() ? "g++" : named);
}

std::optional<HostCompiler> find_host_compiler(const std::string& standard, cache::Cache& cache) {
  const std::string_view named = environment(kHostCompilerVariable);
  if (named == "none") return std::nullopt;
  std::optional<HostCompiler> compiler = ask_once(host_compiler_path(), standard.empty() ? "gnu++17" : standard, cache);
  if (compiler || named.empty()) return compiler;
  throw Error(ErrorKind::environment, concat(kHostCompilerVariable, " is '", named,
                                             "', which is no GCC that runs here; name a g++, or 'none'"));
}

}  // namespace whittle::dialect
