#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/digest.hpp"
#include "support/file.hpp"

namespace whittle {

/// A client describes its files to a server with this listing.
struct FileListing {
  /// An entry with neither `text` nor `same_as` is a folder. Each entry comes after the folder that holds it.
  struct Entry {
    std::string path;
    std::optional<std::string> text{};
    std::string same_as{};  ///< The path leads to this earlier entry, as a link or a ".." does.
    int64_t modified = 0;   ///< This is in seconds since the epoch. Only line information records it.

    friend void fields(auto& archive, Entry& e) { archive(e.path, e.text, e.same_as, e.modified); }
  };

  struct IncludeDir {
    std::string path{};
    std::optional<uint64_t> of_toolkit{};  ///< The server takes this one of its toolkit's folders in its place.

    friend void fields(auto& archive, IncludeDir& d) { archive(d.path, d.of_toolkit); }
  };

  std::vector<Entry> entries{};
  std::vector<IncludeDir> include_dirs{};
  std::string working_folder{};  ///< This is set only where the code holds paths.

  bool is_empty() const { return entries.empty() && include_dirs.empty() && working_folder.empty(); }

  friend void fields(auto& archive, FileListing& l) { archive(l.entries, l.include_dirs, l.working_folder); }
};

/// The client's files as a server sees them. NVRTC searches them just as it would on the client, so no #include is
/// rewritten. The client may have guessed wrongly which files matter, so each path that was sought in vain is noted
/// for it to check. Any thread may use this.
class SentFiles {
 public:
  struct Node {
    const FileListing::Entry* file = nullptr;  ///< This is null for a folder.
    Digest content{};
    std::map<std::string, size_t, std::less<>> children{};
  };

  /// Throws a usage Error if an entry is out of order or listed twice.
  explicit SentFiles(FileListing listing);

  const FileListing& listing() const { return listing_; }
  const Digest& digest() const { return digest_; }
  uint64_t bytes() const { return bytes_; }

  /// Newer releases of NVRTC put this before each relative path. If the client sent none, it is a made-up name.
  const std::string& working_folder() const { return working_folder_; }

  const std::vector<Node>& nodes() const { return nodes_; }
  /// Returns the index of the node that the path leads to.
  std::optional<size_t> find(std::string_view path) const;
  /// No real file has such a stamp. It tells the node's kind, size and identity.
  FileStamp stamp_of(size_t node) const;

  void note_missing(std::string_view path) const;
  std::vector<std::string> missing_paths() const;

 private:
  void add(const FileListing::Entry& entry);
  std::optional<size_t> walk(std::string_view path) const;
  std::string as_relative(std::string_view path) const;

  const FileListing listing_;
  const std::string working_folder_;
  Digest digest_;
  uint64_t bytes_ = 0;
  std::vector<Node> nodes_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> missing_;
};

}  // namespace whittle
