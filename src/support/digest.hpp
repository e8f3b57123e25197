#pragma once

#include <nettle/sha2.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace whittle {

/// A SHA-256 value.
struct Digest {
  std::array<unsigned char, SHA256_DIGEST_SIZE> bytes{};

  bool operator==(const Digest&) const = default;
  std::string hex() const;
  static std::optional<Digest> from_hex(std::string_view text);
  /// Returns the first eight bytes as a number.
  uint64_t prefix() const {
    uint64_t value = 0;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
};

struct DigestHash {
  size_t operator()(const Digest& digest) const { return digest.prefix(); }
};

Digest digest_of(std::string_view bytes);

/// A UMAC-128 value under a fixed key. It finds damage at a fraction of SHA-256's cost, but anyone can make two texts
/// share one, so it must not name anything.
using Checksum = std::array<unsigned char, 16>;
Checksum checksum_of(std::initializer_list<std::string_view> parts);

/// Hashes a sequence of fields. Each carries its length, so that no two sequences run together.
class Hasher {
 public:
  Hasher();
  Hasher& add(std::string_view field);
  Hasher& add(uint64_t field);
  Hasher& add(const Digest& field);
  template <class Range>
  Hasher& add_all(const Range& fields) {
    add(fields.size());
    for (const auto& field : fields) add(field);
    return *this;
  }
  Hasher& add_all(const std::map<std::string, std::string>& texts_by_name);
  Digest finish();

 private:
  // Nettle needs no set-up. OpenSSL's current interface spends longer on its own than a whole cache hit takes.
  sha256_ctx state_{};
};

}  // namespace whittle
