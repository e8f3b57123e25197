#pragma once

#include <string>
#include <vector>

#include "cache/entry.hpp"
#include "support/file.hpp"

namespace whittle::cache {

/// An entry's file. Its modification time is its last use.
struct StoredFile {
  Digest key;
  uint64_t size = 0;  ///< The size is rounded up to whole blocks.
  int64_t used = 0;
};

/// The layout of a cache folder: `v1/ab/abcdef...` for each entry, and three files of bookkeeping.
class Folder {
 public:
  explicit Folder(const std::string& path);

  const std::string& root() const { return root_; }
  std::string entry_path(const Digest& key) const;
  std::string locks_path() const { return root_ + "/locks"; }
  std::string ledger_path() const { return root_ + "/ledger"; }
  /// Only the holder of the ledger writes here, so a killed writer leaves at most one file, which the next reuses.
  std::string scratch_path() const { return root_ + "/scratch"; }

  /// Returns nothing for a file that is absent or damaged.
  std::optional<Entry> read(const Digest& key, bool mark_used, Check check = Check::full) const;
  std::optional<StoredFile> inspect(const Digest& key) const;
  /// Lists every entry, with the least recently used first. Nothing else scans the folder.
  std::vector<StoredFile> list() const;
  /// Throws std::system_error if other users could have written here, since entries are code.
  void require_private() const;

  static uint64_t size_on_disk(uint64_t bytes);
  /// Sets the file's time of use to now, more finely than the file system would.
  static void mark_used(const File& file);

 private:
  std::string root_;
};

}  // namespace whittle::cache
