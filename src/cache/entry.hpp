#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/digest.hpp"

namespace whittle::cache {

/// This is the version of everything stored. It names the cache's subfolder, and stands in each entry and bundle.
inline constexpr uint32_t kFormatVersion = 1;

enum class EntryKind : uint32_t {
  /// A manifest lists the variants of one key, and so says which payload belongs to which state of the files.
  manifest = 1,
  image = 2,
  index = 3,
  note = 4,  ///< A note is a small fact that depends on no file.
};

struct EntryHeader {
  std::array<char, 8> magic{'W', 'H', 'I', 'T', 'T', 'L', 'E', '\n'};
  uint32_t version = kFormatVersion;
  EntryKind kind = EntryKind::note;
  uint64_t size = 0;  ///< This is the payload's size.
  Digest key;
  Digest checksum;  ///< This covers the fields above and the payload.
};

/// A payload with the header that proves it whole. Every store holds entries in this form.
class Entry {
 public:
  Entry(EntryKind kind, const Digest& key, std::string_view payload);
  /// Returns nothing unless `bytes` are exactly one entry of this version.
  static std::optional<Entry> parse(std::string bytes);

  EntryKind kind() const { return header_.kind; }
  const Digest& key() const { return header_.key; }
  std::string_view payload() const { return std::string_view(bytes_).substr(sizeof(EntryHeader)); }
  const std::string& bytes() const { return bytes_; }

 private:
  Entry(const EntryHeader& header, std::string bytes) : header_(header), bytes_(std::move(bytes)) {}

  EntryHeader header_;
  std::string bytes_;
};

}  // namespace whittle::cache
