#include "support/digest.hpp"

#include <charconv>

namespace whittle {

std::string Digest::hex() const {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {kDigits[byte / 16], kDigits[byte % 16]};
  return text;
}

std::optional<Digest> Digest::from_hex(std::string_view text) {
  Digest digest;
  if (text.size() != 2 * digest.bytes.size()) return std::nullopt;
  for (size_t i = 0; i < digest.bytes.size(); ++i) {
    const char* pair = &text[2 * i];
    if (std::from_chars(pair, pair + 2, digest.bytes[i], 16).ptr != pair + 2) return std::nullopt;
  }
  return digest;
}

Digest digest_of(std::string_view bytes) {
  SHA256_CTX state;
  Digest digest;
  SHA256_Init(&state);
  SHA256_Update(&state, bytes.data(), bytes.size());
  SHA256_Final(digest.bytes.data(), &state);
  return digest;
}

Hasher::Hasher() { SHA256_Init(&state_); }

Hasher& Hasher::add(std::string_view field) {
  add(field.size());
  SHA256_Update(&state_, field.data(), field.size());
  return *this;
}

Hasher& Hasher::add(uint64_t field) {
  SHA256_Update(&state_, &field, sizeof field);
  return *this;
}

Hasher& Hasher::add(const Digest& field) {
  SHA256_Update(&state_, field.bytes.data(), field.bytes.size());
  return *this;
}

Digest Hasher::finish() {
  Digest digest;
  SHA256_Final(digest.bytes.data(), &state_);
  return digest;
}

}  // namespace whittle
