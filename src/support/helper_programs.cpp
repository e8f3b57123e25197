#include "support/helper_programs.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <span>
#include <vector>

#include "support/file.hpp"
#include "support/text.hpp"

namespace whittle {
namespace {

std::vector<std::string> library_search_path() {
  void* const program = ::dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  if (::dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> buffer(size.dls_size / sizeof size + 1, size);
  if (::dlinfo(program, RTLD_DI_SERINFO, buffer.data()) != 0) return {};
  std::vector<std::string> folders;
  for (const Dl_serpath& path : std::span(+buffer[0].dls_serpath, size.dls_cnt)) {
    if (path.dls_name[0] == '/') folders.emplace_back(path.dls_name);
  }
  return folders;
}

/// Returns empty text if this code is in a program, for which the name that dladdr gives is only argv[0].
std::string own_library() {
  Dl_info self{};
  const bool is_in_library =
      ::dladdr(reinterpret_cast<void*>(&find_helper_program), &self) != 0 && contains(name_of(self.dli_fname), ".so");
  return is_in_library ? self.dli_fname : "";
}

}  // namespace

std::string own_site_packages() {
  const std::string library = own_library();
  std::error_code error;
  const std::string folder =
      folder_of(std::filesystem::canonical(library.empty() ? "/proc/self/exe" : library, error).native());
  return !error && stamp_of(path_in(folder, "__init__.py")) ? folder_of(folder) : "";
}

std::string find_helper_program(std::string_view name) {
  std::error_code error;
  std::vector<std::string> folders;
  const auto add_around = [&](const std::string& path, std::string_view to_helpers) {
    const std::string folder = folder_of(std::filesystem::canonical(path, error).native());
    if (!error) folders.insert(folders.end(), {folder, path_in(folder, to_helpers)});
  };
  add_around(own_library(), "whittle");
  add_around("/proc/self/exe", WHITTLE_HELPERS_FROM_BIN);
  // The program's run path is the one trace of the prefix in a program that links the static library.
  for (const std::string& folder : library_search_path()) folders.push_back(folder);
  folders.emplace_back(WHITTLE_HELPERS_INSTALLED);
  for (const std::string& folder : folders) {
    if (const std::string path = path_in(folder, name); stamp_of(path)) return std::filesystem::canonical(path, error);
  }
  return {};
}

std::string find_worker_program() {
  const std::string_view named = environment("WHITTLE_WORKER");
  return named.empty() ? find_helper_program("whittle-worker") : std::string(named);
}

}  // namespace whittle
