#include "cache/manifest.hpp"

#include "support/archive.hpp"

namespace whittle::cache {

Manifest Manifest::from(const std::optional<Entry>& entry) {
  if (!entry || entry->kind() != EntryKind::manifest) return {};
  return {decode<std::vector<Variant>>(entry->payload()).value_or(std::vector<Variant>())};
}

Entry Manifest::to_entry(const Digest& key) const { return {EntryKind::manifest, key, encode(variants)}; }

void Manifest::add(Variant variant) {
  const Digest state = variant.dependencies.digest();
  std::erase_if(variants, [&state](const Variant& old) { return old.dependencies.digest() == state; });
  variants.insert(variants.begin(), std::move(variant));
  if (variants.size() > kMostVariants) variants.pop_back();
}

}  // namespace whittle::cache
