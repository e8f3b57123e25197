#include "support/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "support/text.hpp"

namespace whittle {
namespace {

FileStamp to_stamp(const struct stat& status) {
  const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return {.device = status.st_dev,
          .inode = status.st_ino,
          .size = static_cast<uint64_t>(status.st_size),
          .modified = nanoseconds(status.st_mtim),
          .changed = nanoseconds(status.st_ctim),
          .mode = status.st_mode,
          .owner = status.st_uid};
}

[[noreturn]] void fail(std::string_view action, std::string_view path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), concat("cannot ", action, " '", path, "'"));
}

}  // namespace

bool FileStamp::is_folder() const { return S_ISDIR(mode); }

std::optional<FileStamp> stamp_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return to_stamp(status);
}

std::optional<FileStamp> StampReader::stamp_of(const std::string& path) {
  const std::string_view folder(path.data(), path.rfind('/') + 1);
  if (folder != folder_name_) {
    folder_name_ = folder;
    folder_.reset();
  } else if (!folder_ && !folder.empty()) {
    folder_ = File::try_open(folder_name_, O_PATH | O_DIRECTORY);
  }
  if (!folder_ || folder.size() == path.size()) return whittle::stamp_of(path);
  struct stat status{};
  if (::fstatat(folder_->descriptor(), path.c_str() + folder.size(), &status, 0) != 0) return std::nullopt;
  return to_stamp(status);
}

File::File(std::string path, int flags, mode_t mode)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, mode)) {
  check(descriptor_, "open");
}

std::optional<File> File::try_open(const std::string& path, int flags) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0600);
  if (descriptor < 0) return std::nullopt;
  return File(descriptor, path);
}

File File::anonymous() {
  const int descriptor = ::memfd_create("whittle", MFD_CLOEXEC);
  if (descriptor < 0) fail("create", "a file in memory");
  return {descriptor, concat("/proc/self/fd/", descriptor)};
}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

size_t File::check(ssize_t result, std::string_view action) const {
  if (result < 0) fail(action, path_);
  return static_cast<size_t>(result);
}

FileStamp File::stamp() const {
  struct stat status{};
  check(::fstat(descriptor_, &status), "inspect");
  return to_stamp(status);
}

std::string File::read(size_t limit) const {
  std::string bytes(std::min<size_t>(stamp().size + 1, limit), '\0');
  size_t filled = 0;
  while (filled < limit) {
    if (filled == bytes.size()) bytes.resize(std::min(2 * filled + 4096, limit));
    const size_t count = check(TEMP_FAILURE_RETRY(::read(descriptor_, &bytes[filled], bytes.size() - filled)), "read");
    if (count == 0) break;
    filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

std::string File::read_at(uint64_t offset, size_t size) const {
  check(::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET), "seek in");
  return read(size);
}

void File::write(std::string_view bytes) const {
  if (!files_may_grow_to(std::numeric_limits<uint64_t>::max()) && S_ISREG(stamp().mode)) {
    const size_t position = check(::lseek(descriptor_, 0, SEEK_CUR), "seek in");
    errno = EFBIG;
    if (!files_may_grow_to(position + bytes.size())) fail("write", path_);
  }
  while (!bytes.empty()) {
    bytes.remove_prefix(check(TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size())), "write"));
  }
}

void File::write_at(uint64_t offset, std::string_view bytes) const {
  check(::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET), "seek in");
  write(bytes);
}

std::string read_file(const std::string& path) { return File(path, O_RDONLY).read(); }

void replace_file(const std::string& path, const std::string& scratch, std::initializer_list<std::string_view> parts,
                  mode_t mode) {
  try {
    const File file(scratch, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, mode);
    for (const std::string_view part : parts) file.write(part);
    if (::rename(scratch.c_str(), path.c_str()) != 0) fail("replace", path);
  } catch (const std::system_error& error) {
    ::unlink(scratch.c_str());
    throw std::system_error(error.code(), concat("cannot write '", path, "'"));
  }
}

void write_output(const std::string& path, std::string_view bytes) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    File(path, O_WRONLY | O_CREAT | O_TRUNC, 0666).write(bytes);
  } else {
    replace_file(path, path_in(folder_of(path), concat(".whittle-", ::gettid(), ".part")), {bytes}, 0666);
  }
}

void make_private_folders(const std::string& path) {
  const auto made = [&path] { return ::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST; };
  if (made()) return;
  if (const std::string parent = folder_of(path); errno == ENOENT && !parent.empty()) {
    make_private_folders(parent);
    if (made()) return;
  }
  fail("create", path);
}

void require_private_folder(const std::string& path) {
  const std::optional<FileStamp> stamp = stamp_of(path);
  if (!stamp) return;
  if ((stamp->owner != ::geteuid() && stamp->owner != 0) || (stamp->mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw std::system_error(std::make_error_code(std::errc::permission_denied),
                            concat("other users can write to '", path, "'"));
  }
}

std::string default_cache_folder() {
  if (const std::string_view named = environment("WHITTLE_CACHE_DIR"); !named.empty()) return std::string(named);
  if (const std::string_view xdg = environment("XDG_CACHE_HOME"); xdg.starts_with('/')) return path_in(xdg, "whittle");
  const std::string_view home = environment("HOME");
  return home.empty() ? "" : path_in(home, ".cache/whittle");
}

bool files_may_grow_to(uint64_t bytes) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

std::string folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "" : std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string path_in(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  return concat(folder, folder.ends_with('/') ? "" : "/", name);
}

}  // namespace whittle
