#include "compile/header_index.hpp"

#include <algorithm>

#include "slice/lexer.hpp"
#include "support/archive.hpp"

namespace whittle::compile {

IndexSlot::IndexSlot(cache::Cache& cache, const Job& job, const slice::Prelude& prelude) : cache_(cache), job_(job) {
  for (const std::string& option : job.options.macros) {
    const slice::Lexeme name = slice::Lexer(std::string_view(option).substr(2)).next();
    // A -U counts as a second definition of its name, which keeps both in the key.
    items_.push_back({option, name.is_identifier() ? std::string(name.text) : ""});
  }
  items_.insert(items_.end(), prelude.items.begin(), prelude.items.end());
  Hasher hasher = job.common_key();
  hasher.add("index").add_all(job.effective.include_dirs).add(prelude.holds_code ? job.name() : "");
  hasher.add(prelude.searches_own_folder || !job.options.pre_includes.empty() ? job.place.folders[0] : "");
  for (const slice::PreludeItem& item : items_) {
    if (item.macro.empty()) hasher.add(item.text);
  }
  key_without_defines_ = hasher.finish();
}

Digest IndexSlot::key_for(const slice::Vocabulary& vocabulary) const {
  Hasher hasher;
  hasher.add(key_without_defines_);
  const std::vector<bool> affects = vocabulary.affected_by(items_);
  for (size_t i = 0; i < items_.size(); ++i) {
    if (affects[i]) hasher.add(items_[i].text);
  }
  return hasher.finish();
}

std::vector<slice::PreludeItem> IndexSlot::left_out(const slice::Vocabulary& vocabulary) const {
  std::vector<slice::PreludeItem> items;
  const std::vector<bool> affects = vocabulary.affected_by(items_);
  for (size_t i = 0; i < items_.size(); ++i) {
    if (!affects[i]) items.push_back(items_[i]);
  }
  return items;
}

cache::Cached<HeaderIndex> IndexSlot::find(bool may_wait) const {
  // Which defines matter depends on the index, and which index fits depends on the defines. The vocabulary of the
  // last index over these includes breaks the circle, and that of the index found confirms the guess.
  slice::Vocabulary guess;
  if (std::ranges::any_of(items_, [](const slice::PreludeItem& item) { return !item.macro.empty(); })) {
    guess = decode<slice::Vocabulary>(cache_.find_note(key_without_defines_).value_or("")).value_or(guess);
  }
  const Digest key = key_for(guess);
  cache::Cached<HeaderIndex> found = cache_.memory().find<HeaderIndex>(key);
  if (!found) {
    std::optional<cache::Cache::Hit> hit = cache_.find(key, job_.place);
    std::optional<HeaderIndex> index = hit ? decode<HeaderIndex>(hit->entry.payload()) : std::nullopt;
    if (!hit || !index) return may_wait && cache_.await_index(key) ? find(false) : cache::Cached<HeaderIndex>();
    found = {std::make_shared<HeaderIndex>(std::move(*index)),
             std::make_shared<cache::Dependencies>(std::move(hit->dependencies))};
    cache_.memory().insert(key, found, job_.place, hit->entry.payload().size());
  }
  return key_for(found.value->vocabulary) == key ? found : cache::Cached<HeaderIndex>();
}

void IndexSlot::insert(const cache::Cached<HeaderIndex>& index) const {
  const Digest key = key_for(index.value->vocabulary);
  const std::string payload = encode(*index.value);
  cache_.memory().insert(key, index, job_.place, payload.size());
  cache_.insert(key, cache::EntryKind::index, payload, *index.dependencies);
  cache_.insert_note(key_without_defines_, encode(index.value->vocabulary));
}

}  // namespace whittle::compile
