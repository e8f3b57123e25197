#include "toolkit/installation.hpp"

#include <fcntl.h>
#include <glob.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <functional>

#include "support/file.hpp"
#include "support/helper_programs.hpp"
#include "support/text.hpp"
#include "toolkit/bundled_headers.hpp"
#include "whittle/error.hpp"

namespace whittle::toolkit {
namespace {

/// Returns the paths under `folder` that match `pattern`, with the highest version first.
std::vector<std::string> matches(std::string_view folder, std::string_view pattern) {
  std::vector<std::string> paths;
  if (folder.empty()) return paths;
  std::string escaped;
  for (const char c : folder) escaped += contains("*?[]{}\\", {&c, 1}) ? std::string{'\\', c} : std::string{c};
  glob_t found{};
  if (::glob(path_in(escaped, pattern).c_str(), GLOB_NOSORT | GLOB_BRACE, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  std::ranges::sort(paths, [](const auto& a, const auto& b) { return ::strverscmp(a.c_str(), b.c_str()) > 0; });
  return paths;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const std::string real = std::filesystem::canonical(path, error);
  return error ? path : real;
}

/// Returns the prefix that holds the first `program` on PATH.
std::string prefix_of(std::string_view program, bool follow_links) {
  for (const std::string_view folder : split(environment("PATH"), ':')) {
    const std::string path = path_in(folder, program);
    if (stamp_of(path)) return folder_of(folder_of(follow_links ? real_path(path) : path));
  }
  return {};
}

/// PyTorch's NVRTC comes without CCCL. That one must not displace a whole toolkit.
std::string own_site_packages_with_cccl() {
  const std::string folder = own_site_packages();
  return matches(folder, "nvidia/{cu[0-9]*/include/cccl,cuda_cccl/include}/cub").empty() ? "" : folder;
}

std::pair<std::string, std::string> search_library() {
  const std::string name = "libnvrtc.so.[1-9][0-9]";
  const std::string in_prefix = "{lib64,lib,targets/*/lib}/" + name;
  const std::string in_packages = "nvidia/{cu[0-9]*,cuda_nvrtc}/lib/" + name;
  const std::string in_python = "lib/python3*/{site,dist}-packages/" + in_packages;
  const auto variable = [](const char* key) { return [key] { return std::string(environment(key)); }; };
  const auto constant = [](const char* path) { return [path] { return std::string(path); }; };
  struct SearchRule {
    const char* label;
    std::function<std::string()> folders;  ///< It returns a list with colons between.
    std::string pattern;
  };
  const std::vector<SearchRule> rules = {
      {"a pip package beside Whittle's", own_site_packages_with_cccl, in_packages},
      {"CUDA_HOME", variable("CUDA_HOME"), in_prefix},
      {"CUDA_PATH", variable("CUDA_PATH"), in_prefix},
      {"LD_LIBRARY_PATH", variable("LD_LIBRARY_PATH"), name},
      {"a pip package in VIRTUAL_ENV", variable("VIRTUAL_ENV"), in_python},
      {"CONDA_PREFIX", variable("CONDA_PREFIX"), in_prefix},
      {"a pip package in CONDA_PREFIX", variable("CONDA_PREFIX"), in_python},
      {"a pip package in PYTHONPATH", variable("PYTHONPATH"), in_packages},
      {"nvcc on PATH", [] { return prefix_of("nvcc", true); }, in_prefix},
      {"the toolkit that Whittle was built with", constant(WHITTLE_BUILD_TOOLKIT), in_prefix},
      {"the system's toolkit", constant("/usr/local/cuda:/opt/cuda"), in_prefix},
      {"the system's toolkit", constant("/usr/local"), "cuda-*/" + in_prefix},
      {"the system's libraries", constant("/usr"), "{lib64,lib,lib/*-linux-gnu}/" + name},
      {"a pip package beside Whittle's", own_site_packages, in_packages},
      {"a pip package of python3 on PATH", [] { return prefix_of("python3", false); }, in_python},
      {"a pip package", [] { return concat(environment("HOME"), "/.local:/usr/local"); }, in_python},
  };
  for (const SearchRule& rule : rules) {
    const std::string folders = rule.folders();
    for (const std::string_view folder : split(folders, ':')) {
      std::vector<std::string> found = matches(folder, rule.pattern);
      const auto is_too_old = [](const std::string& path) { return path.ends_with(".10") || path.ends_with(".11"); };
      std::erase_if(found, [&](const std::string& path) { return is_too_old(path) || !stamp_of(path); });
      if (found.empty()) continue;
      // Of the names for the newest library, the shortest is the one that people use.
      std::erase_if(found, [newest = stamp_of(found[0])](const std::string& path) { return stamp_of(path) != newest; });
      return {std::ranges::min(found, {}, &std::string::size), rule.label};
    }
  }
  throw Error(ErrorKind::environment, concat("no NVRTC was found; ", kInstallNvrtc));
}

std::vector<std::string> find_include_dirs(const std::string& library, const std::string& as_found) {
  std::vector<std::string> folders;
  const auto add = [&folders](const std::string& folder, std::initializer_list<std::string_view> marks) {
    const auto holds = [&folder](std::string_view mark) { return stamp_of(path_in(folder, mark)).has_value(); };
    // The system's own folder also holds the host's C library, and perhaps another toolkit's cuda.h.
    if (folder != "/usr/include" && std::ranges::any_of(marks, holds)) folders.push_back(folder);
  };
  const std::string prefix = folder_of(folder_of(library));
  std::vector<std::string> candidates{path_in(prefix, "include")};
  // The spelling that users know, such as /usr/local/cuda, is the one that __FILE__ should have.
  const std::string familiar = path_in(folder_of(folder_of(as_found)), "include");
  if (familiar.starts_with('/') && real_path(familiar) == real_path(candidates[0])) candidates[0] = familiar;
  if (name_of(prefix) == "cuda_nvrtc") {  // CUDA 12's pip packages have a folder each.
    for (const std::string_view package : {"cuda_runtime", "cuda_cccl", "cuda_nvcc", "curand"}) {
      candidates.push_back(concat(folder_of(prefix), "/", package, "/include"));
    }
  }
  for (const std::string& candidate : candidates) {
    add(candidate, {"cuda_runtime.h", "nv/target", "crt/mma.h", "curand_kernel.h"});
    add(path_in(candidate, "cccl"), {"cuda/std"});
  }
  return folders;
}

/// Hashing 100 MB would cost more than most compiles. The ends of an ELF file hold the address of each exported
/// symbol and the size of each section, which every rebuild moves.
void add_identity(const std::string& path, Hasher& hasher) {
  constexpr uint64_t kSample = 32 << 10U;
  const File file(path, O_RDONLY);
  const uint64_t size = file.stamp().size;
  hasher.add(size).add(file.read_at(0, kSample)).add(file.read_at(size - std::min(size, kSample), kSample));
}

}  // namespace

bool Installation::is_include_dir(const std::string& folder) const {
  const std::optional<FileStamp> stamp = stamp_of(folder);
  return stamp &&
         std::ranges::any_of(include_dirs, [&stamp](const std::string& own) { return stamp_of(own) == stamp; });
}

std::vector<std::string> Installation::toolkit_parts_of(const std::string& folder) const {
  if (is_include_dir(folder) || stamp_of(path_in(folder, kBundledHeadersMark))) return {""};
  // The parts are listed by name, since the folder may hold the user's headers too.
  const std::vector<std::pair<const char*, std::vector<std::string>>> kLibraries{
      {"cuda/std/version", {"cuda/", "nv/"}},
      {"cub/version.cuh", {"cub/"}},
      {"thrust/version.h", {"thrust/"}},
      {"cuda_runtime_api.h",
       {"cooperative_groups", "cuda_fp", "cuda_bf16", "cuda_pipeline", "cuda_awbarrier", "crt/", "mma.h"}}};
  std::vector<std::string> parts;
  for (const auto& [mark, starts] : kLibraries) {
    if (stamp_of(path_in(folder, mark))) parts.insert(parts.end(), starts.begin(), starts.end());
  }
  return parts;
}

Installation find_installation(const std::string& library, BundledHeaders bundled) {
  Installation installation{
      .library = library, .builtins = {}, .include_dirs = {}, .found_through = "the caller", .identity = {}};
  if (library.empty()) {
    installation.library = environment("WHITTLE_NVRTC");
    installation.found_through = "WHITTLE_NVRTC";
  }
  if (installation.library.empty()) std::tie(installation.library, installation.found_through) = search_library();
  installation.as_found = std::exchange(installation.library, real_path(installation.library));
  if (!installation.as_found.starts_with('/')) installation.as_found = installation.library;
  installation.builtins = find_sibling(installation, "libnvrtc-builtins.so.");
  installation.include_dirs = find_include_dirs(installation.library, installation.as_found);
  try {
    Hasher hasher;
    add_identity(installation.library, hasher);
    if (!installation.builtins.empty()) add_identity(installation.builtins, hasher);
    installation.identity = hasher.finish();
  } catch (const std::system_error& error) {
    throw Error(ErrorKind::environment,
                concat(error.what(), " (the NVRTC named by ", installation.found_through, "); ", kInstallNvrtc));
  }
  if (bundled == BundledHeaders::used) add_bundled_headers(installation);
  return installation;
}

const Installation& LazyInstallation::get() {
  const std::lock_guard lock(mutex_);
  if (!found_) found_ = find_installation(library_, bundled_);
  return *found_;
}

std::string find_device_runtime(const Installation& installation) {
  const std::vector<std::string> found = matches(folder_of(installation.library), "{.,../../*/lib}/libcudadevrt.a");
  return found.empty() ? "" : found[0];
}

std::string find_sibling(const Installation& installation, std::string_view prefix) {
  const std::string folder = folder_of(installation.library);
  // One folder may hold several toolkits' libraries. Those of this one start with its major version.
  const std::string_view major = before(after(name_of(installation.library), ".so."), ".");
  std::vector<std::string> found = matches(folder, concat(prefix, major, "*"));
  if (found.empty()) found = matches(folder, concat("{../extras/CUPTI/lib64,../../*/lib}/", prefix, major, "*"));
  return found.empty() ? "" : found[0];
}

}  // namespace whittle::toolkit
