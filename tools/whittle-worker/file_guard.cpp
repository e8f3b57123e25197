// A macro can spell any path, so no check of the source could tell which files NVRTC will ask for, and Landlock lets
// it learn which exist. This program therefore defines the C library's calls that take a path, and NVRTC binds to them.
// The same calls show it the files that a client has sent. exports.list names them for the linker.

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "confinement.hpp"
#include "support/path_allow_list.hpp"
#include "support/text.hpp"

namespace whittle::workers {
namespace {

std::atomic<const PathAllowList*> allow_list = nullptr;

/// Each sent file is a file in memory, by the index of its node.
struct ShownFiles {
  std::shared_ptr<const SentFiles> sent = std::make_shared<SentFiles>(FileListing());
  std::map<size_t, File> files{};
};

ShownFiles& shown() {
  static auto* const instance = new ShownFiles;
  return *instance;
}

std::optional<size_t> find_sent(const char* path) {
  return allow_list != nullptr ? shown().sent->find(path) : std::nullopt;
}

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

/// Returns the path that the kernel is to open, or null with errno set.
const char* path_to_open(const char* path, Use use) {
  if (const std::optional<size_t> node = use == Use::read ? find_sent(path) : std::nullopt) {
    const auto file = shown().files.find(*node);
    errno = EISDIR;
    return file == shown().files.end() ? nullptr : file->second.path().c_str();
  }
  if (allows(path, use)) return path;
  if (use == Use::read && !is_own_output(path)) shown().sent->note_missing(path);
  errno = ENOENT;
  return nullptr;
}

int look_at(const char* path, struct stat* status, int flags) {
  const std::optional<size_t> node = find_sent(path);
  if (!node) return allows(path, Use::look) ? ::fstatat(AT_FDCWD, path, status, flags) : -1;
  if (const auto file = shown().files.find(*node); file != shown().files.end())
    return ::fstat(file->second.descriptor(), status);
  const FileStamp folder = shown().sent->stamp_of(*node);
  *status = {};
  status->st_dev = folder.device;
  status->st_ino = folder.inode;
  status->st_mode = folder.mode;
  return 0;
}

}  // namespace

void guard_files(const std::vector<std::string>& folders) { allow_list = new PathAllowList(folders); }

void show_files(std::shared_ptr<const SentFiles> sent) {
  shown() = {};
  std::map<size_t, File> files;
  for (size_t node = 0; node < sent->nodes().size(); ++node) {
    const FileListing::Entry* const entry = sent->nodes()[node].file;
    if (entry == nullptr || !entry->text) continue;
    const File& file = files.emplace(node, File::anonymous()).first->second;
    file.write(*entry->text);
    const std::array<timespec, 2> times{
        {{.tv_sec = 0, .tv_nsec = UTIME_OMIT}, {.tv_sec = entry->modified, .tv_nsec = 0}}};
    ::futimens(file.descriptor(), times.data());
  }
  shown() = {std::move(sent), std::move(files)};
}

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
char* guarded_getcwd(char* buffer, size_t size) asm("getcwd");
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
  const char* const real = path_to_open(path, writes ? Use::write : Use::read);
  return real != nullptr ? ::openat(AT_FDCWD, real, flags, mode) : -1;
}

FILE* guarded_fopen(const char* path, const char* mode) {
  static auto* const next = reinterpret_cast<decltype(guarded_fopen)*>(::dlsym(RTLD_NEXT, "fopen"));
  const char* const real = path_to_open(path, mode[0] == 'r' && !contains(mode, "+") ? Use::read : Use::write);
  return real != nullptr ? next(real, mode) : nullptr;
}

int guarded_stat(const char* path, struct stat* status) { return look_at(path, status, 0); }
int guarded_lstat(const char* path, struct stat* status) { return look_at(path, status, AT_SYMLINK_NOFOLLOW); }
int guarded_xstat(int /*version*/, const char* path, struct stat* status) { return guarded_stat(path, status); }
int guarded_xstat64(int /*version*/, const char* path, struct stat* status) { return guarded_stat(path, status); }
int guarded_lxstat(int /*version*/, const char* path, struct stat* status) { return guarded_lstat(path, status); }
int guarded_lxstat64(int /*version*/, const char* path, struct stat* status) { return guarded_lstat(path, status); }
int guarded_access(const char* path, int mode) {
  if (find_sent(path)) return 0;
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

char* guarded_getcwd(char* buffer, size_t size) {
  static auto* const next = reinterpret_cast<decltype(guarded_getcwd)*>(::dlsym(RTLD_NEXT, "getcwd"));
  if (allow_list == nullptr) return next(buffer, size);
  const std::string& folder = shown().sent->working_folder();
  if (buffer == nullptr) return ::strdup(folder.c_str());
  errno = ERANGE;
  return folder.size() < size ? static_cast<char*>(std::memcpy(buffer, folder.c_str(), folder.size() + 1)) : nullptr;
}

}  // namespace whittle::workers
