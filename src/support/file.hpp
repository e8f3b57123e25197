#pragma once

#include <sys/types.h>

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace whittle {

/// Two paths with the same identity lead to the same file.
struct FileIdentity {
  uint64_t device = 0;
  uint64_t inode = 0;

  auto operator<=>(const FileIdentity&) const = default;
};

/// Holds what the file system says of a file. While the stamp stays the same, so does the content, because no program
/// can set `changed`.
struct FileStamp {
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  int64_t modified = 0;  ///< The times are in nanoseconds since the epoch.
  int64_t changed = 0;
  uint32_t mode = 0;
  uint32_t owner = 0;

  bool operator==(const FileStamp&) const = default;
  FileIdentity identity() const { return {device, inode}; }
  bool is_folder() const;
};

/// Follows links. Returns nothing if no file or folder can be reached at `path`.
std::optional<FileStamp> stamp_of(const std::string& path);

/// An open descriptor. Failures throw std::system_error, which names the path.
class File {
 public:
  File(std::string path, int flags, mode_t mode = 0600);
  static std::optional<File> try_open(const std::string& path, int flags);
  /// Creates a file in memory, which other code in this process can open as path().
  static File anonymous();
  File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  FileStamp stamp() const;
  /// Reads from the current position to the end, but no more than `limit` bytes. Pipes work too.
  std::string read(size_t limit = std::numeric_limits<size_t>::max()) const;
  /// Returns fewer than `size` bytes only at the end of the file.
  std::string read_at(uint64_t offset, size_t size) const;
  void write(std::string_view bytes) const;
  void write_at(uint64_t offset, std::string_view bytes) const;

 private:
  File(int descriptor, std::string path) : path_(std::move(path)), descriptor_(descriptor) {}
  size_t check(ssize_t result, std::string_view action) const;

  std::string path_;
  int descriptor_;
};

/// Gives what stamp_of does. For a run of paths in one folder it is several times faster, as it seeks the folder once.
class StampReader {
 public:
  std::optional<FileStamp> stamp_of(const std::string& path);

 private:
  std::string folder_name_;
  std::optional<File> folder_;
};

std::string read_file(const std::string& path);
/// Readers of `path` see the old content or the new, never a part. `scratch` must be on the same file system.
void replace_file(const std::string& path, const std::string& scratch, std::initializer_list<std::string_view> parts,
                  mode_t mode = 0600);
/// Writes a file that the user named. It is written whole or not at all, unless it is a device, a pipe or a link.
void write_output(const std::string& path, std::string_view bytes);
/// Creates the folder and its missing parents, open to this user alone.
void make_private_folders(const std::string& path);
/// Throws std::system_error if the folder exists, and another user other than root owns it or can write to it.
void require_private_folder(const std::string& path);
/// Returns the cache's folder as the environment names it, or empty text.
std::string default_cache_folder();
/// Tells whether `ulimit -f` allows a file of this size, even one in memory. A write past it would end the process.
bool files_may_grow_to(uint64_t bytes);

/// Returns empty text for a bare name.
std::string folder_of(std::string_view path);
std::string_view name_of(std::string_view path);
/// Returns `name` itself if that is absolute or `folder` is empty.
std::string path_in(std::string_view folder, std::string_view name);

}  // namespace whittle
