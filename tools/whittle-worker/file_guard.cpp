// A macro can spell any path, so no check of the source could tell which files NVRTC will ask for, and Landlock lets
// it learn which exist. This program therefore defines the C library's calls that take a path, and NVRTC binds to them.
// exports.list names them for the linker.

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "confinement.hpp"
#include "support/path_allow_list.hpp"
#include "support/text.hpp"

namespace whittle::workers {
namespace {

std::atomic<const PathAllowList*> allow_list = nullptr;

/// NVRTC writes its preprocessed text and its times to files in memory, by such a path.
bool is_own_output(std::string_view path) {
  constexpr std::string_view kPrefix = "/proc/self/fd/";
  const std::optional<int> descriptor =
      path.starts_with(kPrefix) ? parse_number<int>(path.substr(kPrefix.size())) : std::nullopt;
  return descriptor && *descriptor > STDERR_FILENO && ::fcntl(*descriptor, F_GET_SEALS) >= 0;
}

enum class Use { look, read, write };

bool allows(const char* path, Use use) {
  const PathAllowList* const current = allow_list;
  if (current == nullptr) return true;
  if (use != Use::write && current->admits(path)) return true;
  if (use != Use::read && is_own_output(path)) return true;
  errno = ENOENT;
  return false;
}

int look_at(const char* path, struct stat* status, int flags) {
  return allows(path, Use::look) ? ::fstatat(AT_FDCWD, path, status, flags) : -1;
}

}  // namespace

void guard_files(const std::vector<std::string>& folders) { allow_list = new PathAllowList(folders); }

// The functions are defined by their assembler names, since the C library's headers may define them as inline
// functions. Each *64 name is the same call.
#define WHITTLE_ALIAS(target, name) \
  extern "C" decltype(guarded_##target) guarded_##name asm(#name) __attribute__((alias(#target)))
extern "C" {
int guarded_open(const char* path, int flags, ...) asm("open");
FILE* guarded_fopen(const char* path, const char* mode) asm("fopen");
int guarded_stat(const char* path, struct stat* status) asm("stat");
int guarded_lstat(const char* path, struct stat* status) asm("lstat");
int guarded_xstat(int version, const char* path, struct stat* status) asm("__xstat");
int guarded_xstat64(int version, const char* path, struct stat* status) asm("__xstat64");
int guarded_lxstat(int version, const char* path, struct stat* status) asm("__lxstat");
int guarded_lxstat64(int version, const char* path, struct stat* status) asm("__lxstat64");
int guarded_access(const char* path, int mode) asm("access");
DIR* guarded_opendir(const char* path) asm("opendir");
ssize_t guarded_readlink(const char* path, char* target, size_t size) asm("readlink");
char* guarded_realpath(const char* path, char* resolved) asm("realpath");
}
WHITTLE_ALIAS(open, open64);
WHITTLE_ALIAS(fopen, fopen64);
WHITTLE_ALIAS(stat, stat64);
WHITTLE_ALIAS(lstat, lstat64);

int guarded_open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const bool writes = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY;
  return allows(path, writes ? Use::write : Use::read) ? ::openat(AT_FDCWD, path, flags, mode) : -1;
}

FILE* guarded_fopen(const char* path, const char* mode) {
  static auto* const next = reinterpret_cast<decltype(guarded_fopen)*>(::dlsym(RTLD_NEXT, "fopen"));
  return allows(path, mode[0] == 'r' && !contains(mode, "+") ? Use::read : Use::write) ? next(path, mode) : nullptr;
}

int guarded_stat(const char* path, struct stat* status) { return look_at(path, status, 0); }
int guarded_lstat(const char* path, struct stat* status) { return look_at(path, status, AT_SYMLINK_NOFOLLOW); }
int guarded_xstat(int /*version*/, const char* path, struct stat* status) { return guarded_stat(path, status); }
int guarded_xstat64(int /*version*/, const char* path, struct stat* status) { return guarded_stat(path, status); }
int guarded_lxstat(int /*version*/, const char* path, struct stat* status) { return guarded_lstat(path, status); }
int guarded_lxstat64(int /*version*/, const char* path, struct stat* status) { return guarded_lstat(path, status); }
int guarded_access(const char* path, int mode) {
  return allows(path, Use::look) ? ::faccessat(AT_FDCWD, path, mode, 0) : -1;
}

DIR* guarded_opendir(const char* path) {
  const int descriptor = guarded_open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return descriptor < 0 ? nullptr : ::fdopendir(descriptor);
}

ssize_t guarded_readlink(const char* path, char* target, size_t size) {
  return allows(path, Use::read) ? ::readlinkat(AT_FDCWD, path, target, size) : -1;
}

char* guarded_realpath(const char* path, char* resolved) {
  static auto* const next = reinterpret_cast<decltype(guarded_realpath)*>(::dlsym(RTLD_NEXT, "realpath"));
  return allows(path, Use::read) ? next(path, resolved) : nullptr;
}

}  // namespace whittle::workers
