#include "cache/entry.hpp"

#include "support/archive.hpp"

namespace whittle::cache {
namespace {

Digest checksum_of(EntryHeader header, std::string_view payload) {
  header.checksum = {};
  return Hasher().add(encode(header)).add(payload).finish();
}

}  // namespace

Entry::Entry(EntryKind kind, const Digest& key, std::string_view payload) {
  header_.kind = kind;
  header_.size = payload.size();
  header_.key = key;
  header_.checksum = checksum_of(header_, payload);
  bytes_ = encode(header_).append(payload);
}

std::optional<Entry> Entry::parse(std::string bytes) {
  const auto header = decode<EntryHeader>(std::string_view(bytes).substr(0, sizeof(EntryHeader)));
  if (!header || header->magic != EntryHeader().magic || header->version != kFormatVersion) return std::nullopt;
  const std::string_view payload = std::string_view(bytes).substr(sizeof(EntryHeader));
  if (header->size != payload.size() || header->checksum != checksum_of(*header, payload)) return std::nullopt;
  return Entry(*header, std::move(bytes));
}

}  // namespace whittle::cache
