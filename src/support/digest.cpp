#include "support/digest.hpp"

#include <nettle/base16.h>
#include <nettle/umac.h>
#include <nettle/version.h>

#include <charconv>

namespace whittle {
namespace {

void update(sha256_ctx& state, const void* data, size_t size) {
  if (size != 0) sha256_update(&state, size, static_cast<const uint8_t*>(data));
}

Digest finish_hash(sha256_ctx& state) {
  Digest digest;
#if NETTLE_VERSION_MAJOR >= 4
  sha256_digest(&state, digest.bytes.data());
#else
  sha256_digest(&state, digest.bytes.size(), digest.bytes.data());
#endif
  return digest;
}

}  // namespace

std::string Digest::hex() const {
  std::string text(BASE16_ENCODE_LENGTH(bytes.size()), '\0');
  base16_encode_update(text.data(), bytes.size(), bytes.data());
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
  sha256_ctx state{};
  sha256_init(&state);
  update(state, bytes.data(), bytes.size());
  return finish_hash(state);
}

Checksum checksum_of(std::initializer_list<std::string_view> parts) {
  constexpr std::array<uint8_t, UMAC_KEY_SIZE> kKey{};
  umac128_ctx state{};
  umac128_set_key(&state, kKey.data());
  for (const std::string_view part : parts) {
    if (!part.empty()) umac128_update(&state, part.size(), reinterpret_cast<const uint8_t*>(part.data()));
  }
  Checksum checksum{};
#if NETTLE_VERSION_MAJOR >= 4
  umac128_digest(&state, checksum.data());
#else
  umac128_digest(&state, checksum.size(), checksum.data());
#endif
  return checksum;
}

Hasher::Hasher() { sha256_init(&state_); }

Hasher& Hasher::add(std::string_view field) {
  add(field.size());
  update(state_, field.data(), field.size());
  return *this;
}

Hasher& Hasher::add(uint64_t field) {
  update(state_, &field, sizeof field);
  return *this;
}

Hasher& Hasher::add(const Digest& field) {
  update(state_, field.bytes.data(), field.bytes.size());
  return *this;
}

Hasher& Hasher::add_all(const std::map<std::string, std::string>& texts_by_name) {
  add(texts_by_name.size());
  for (const auto& [name, text] : texts_by_name) add(name).add(text);
  return *this;
}

Digest Hasher::finish() { return finish_hash(state_); }

}  // namespace whittle
