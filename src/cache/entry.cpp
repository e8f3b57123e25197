#include "cache/entry.hpp"

#include <algorithm>

#include "support/archive.hpp"

namespace whittle::cache {
namespace {

size_t seal_size(EntryKind kind) { return kind == EntryKind::index ? sizeof(Checksum) : 0; }

std::string without_checksum(EntryHeader header) {
  header.checksum = {};
  return encode(header);
}

std::string seal_for(const EntryHeader& header, std::string_view payload) {
  return seal_size(header.kind) == 0 ? "" : encode(checksum_of({without_checksum(header), payload}));
}

/// Hashes an entry's bytes as they would be without the checksum.
Digest digest_for(const EntryHeader& header, std::string_view bytes) {
  return Hasher().add(without_checksum(header)).add(bytes.substr(sizeof header)).finish();
}

}  // namespace

Entry::Entry(EntryKind kind, const Digest& key, std::string_view payload) {
  header_.kind = kind;
  header_.size = payload.size() + seal_size(kind);
  header_.key = key;
  bytes_.reserve(sizeof header_ + header_.size);
  bytes_.append(sizeof header_, '\0').append(payload).append(seal_for(header_, payload));
  header_.checksum = digest_for(header_, bytes_);
  bytes_.replace(0, sizeof header_, encode(header_));
}

std::optional<Entry> Entry::parse(std::string bytes, Check check) {
  const auto header = decode<EntryHeader>(std::string_view(bytes).substr(0, sizeof(EntryHeader)));
  if (!header || header->magic != EntryHeader().magic || header->version != kFormatVersion) return std::nullopt;
  if (header->size != bytes.size() - sizeof(EntryHeader)) return std::nullopt;
  Entry entry(*header, std::move(bytes));
  const std::string seal = check == Check::quick ? seal_for(*header, entry.payload()) : "";
  const bool is_sealed = !seal.empty() && entry.bytes_.ends_with(seal);
  if (!is_sealed && header->checksum != digest_for(*header, entry.bytes_)) return std::nullopt;
  return entry;
}

std::string_view Entry::payload() const {
  const uint64_t size = header_.size - std::min<uint64_t>(header_.size, seal_size(header_.kind));
  return std::string_view(bytes_).substr(sizeof header_, size);
}

}  // namespace whittle::cache
