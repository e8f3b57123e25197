#include "headers/header_index.hpp"

#include <algorithm>

#include "headers/embedded.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/archive.hpp"

namespace whittle::headers {

Digest key_of_prelude(const TranslationUnit& input, const slice::Prelude& prelude) {
  Hasher hasher = input.start_key();
  hasher.add("index").add(build_identity()).add_all(input.requested.include_dirs);
  const auto is_own = [&input](const std::string& header) { return input.own_headers.contains(header); };
  const bool searches_source_folder =
      prelude.searches_own_folder || !std::ranges::all_of(input.options.pre_includes, is_own);
  hasher.add(prelude.holds_code ? input.name() : "").add(searches_source_folder ? input.paths.folders[0] : "");
  for (const slice::PreludeItem& item : prelude.items) {
    if (item.macro.empty()) hasher.add(item.text);
  }
  return hasher.finish();
}

IndexCache::IndexCache(cache::Cache& cache, const TranslationUnit& input, const slice::Prelude& prelude)
    : cache_(cache), input_(input) {
  for (const std::string& option : input.options.macros) {
    const slice::Lexeme name = slice::Lexer(std::string_view(option).substr(2)).next();
    // A -U counts as a second definition of its name, which keeps both in the key.
    items_.push_back({option, name.is_identifier() ? std::string(name.text) : ""});
  }
  Hasher hasher;
  hasher.add(key_of_prelude(input, prelude));
  for (const slice::PreludeItem& option : items_) {
    if (option.macro.empty()) hasher.add(option.text);
  }
  key_without_defines_ = hasher.finish();
  items_.insert(items_.end(), prelude.items.begin(), prelude.items.end());
}

Digest IndexCache::key_for(const slice::Vocabulary& vocabulary) const {
  Hasher hasher;
  hasher.add(key_without_defines_);
  const std::vector<bool> affects = vocabulary.affected_by(items_);
  for (size_t i = 0; i < items_.size(); ++i) {
    if (affects[i]) hasher.add(items_[i].text);
  }
  return hasher.finish();
}

std::vector<slice::PreludeItem> IndexCache::left_out(const slice::Vocabulary& vocabulary) const {
  std::vector<slice::PreludeItem> items;
  const std::vector<bool> affects = vocabulary.affected_by(items_);
  for (size_t i = 0; i < items_.size(); ++i) {
    if (!affects[i]) items.push_back(items_[i]);
  }
  return items;
}

/// Which defines matter depends on the index, and which index fits depends on the defines. The vocabulary of the last
/// index over these includes breaks that circle with a guess, which find() then confirms.
Digest IndexCache::likely_key() const {
  const auto is_define = [](const slice::PreludeItem& item) { return !item.macro.empty(); };
  if (std::ranges::none_of(items_, is_define)) return key_for({});
  const std::string note = cache_.find_note(key_without_defines_).value_or("");
  return key_for(decode<slice::Vocabulary>(note).value_or(slice::Vocabulary()));
}

cache::Cached<HeaderIndex> IndexCache::find(const Digest& key) const {
  cache::Cached<HeaderIndex> found = cache_.memory().find<HeaderIndex>(key, {&input_.paths});
  if (!found) {
    std::optional<cache::Cache::Hit> hit = cache_.find(key, input_.paths, cache::Scope::machine);
    if (!hit) return {};
    std::optional<HeaderIndex> index = decode<HeaderIndex>(hit->entry.payload());
    if (!index) return {};
    found = {std::make_shared<HeaderIndex>(std::move(*index)),
             std::make_shared<cache::Dependencies>(std::move(hit->dependencies))};
    cache_.memory().insert(key, found, input_.paths, hit->entry.payload().size());
  }
  if (key_for(found.value->vocabulary) != key) return {};
  found.dependencies->note_missing(input_.paths);  // NVRTC will not search for these again.
  return found;
}

cache::Cached<HeaderIndex> IndexCache::find_or_claim() {
  constexpr std::chrono::seconds kLongestWait(3);
  const Digest key = likely_key();
  cache::Cached<HeaderIndex> found = find(key);
  if (found) return found;
  claim_ = cache_.claim(key, cache::Scope::process, kLongestWait, [&](cache::Scope /*scope*/) {
    found = find(likely_key());
    return static_cast<bool>(found);
  });
  // If the last holder left no index that fits, this one may not either. The rest should not wait for it in vain.
  if (claim_.had_to_wait()) release_claim();
  return found;
}

void IndexCache::insert(const cache::Cached<HeaderIndex>& index) const {
  const Digest key = key_for(index.value->vocabulary);
  const std::string payload = encode(*index.value);
  cache_.memory().insert(key, index, input_.paths, payload.size());
  cache_.insert(key, cache::EntryKind::index, payload, *index.dependencies, cache::Scope::machine);
  cache_.insert_note(key_without_defines_, encode(index.value->vocabulary));
}

}  // namespace whittle::headers
