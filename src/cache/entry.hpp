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
  note = 4,    ///< A note is a small fact that depends on no file.
  slice = 5,   ///< compiler/slice_cache.hpp says what is stored under the key of a slice.
  tuning = 6,  ///< tune/records.hpp says what the autotuner stores.
};

struct EntryHeader {
  std::array<char, 8> magic{'W', 'H', 'I', 'T', 'T', 'L', 'E', '\n'};
  uint32_t version = kFormatVersion;
  EntryKind kind = EntryKind::note;
  uint64_t size = 0;  ///< This is the payload's size.
  Digest key;
  Digest checksum;  ///< This covers the fields above and the payload.
};

/// Says how an entry is proved whole. On a processor without instructions for it, the SHA-256 of a header index would
/// take a fifth of a compile. So an index's payload ends with a *seal*, which is a cheaper checksum of the entry.
enum class Check {
  full,
  quick,  ///< The seal is enough, if there is one.
};

/// A payload with the header that proves it whole. Every store holds entries in this form.
class Entry {
 public:
  Entry(EntryKind kind, const Digest& key, std::string_view payload);
  /// Returns nothing unless `bytes` are exactly one entry of this version.
  static std::optional<Entry> parse(std::string bytes, Check check = Check::full);

  EntryKind kind() const { return header_.kind; }
  const Digest& key() const { return header_.key; }
  /// Returns the payload without its seal.
  std::string_view payload() const;
  const std::string& bytes() const { return bytes_; }

 private:
  Entry(const EntryHeader& header, std::string bytes) : header_(header), bytes_(std::move(bytes)) {}

  EntryHeader header_;
  std::string bytes_;
};

}  // namespace whittle::cache
