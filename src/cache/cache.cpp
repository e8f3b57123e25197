#include "cache/cache.hpp"

#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::cache {
namespace {

/// Releases a key that the caller has claimed in a table.
class ProcessLock final : public KeyLock {
 public:
  ProcessLock(ClaimTable& table, const Digest& key) : table_(table), key_(key) {}
  ~ProcessLock() override { table_.release(key_); }

 private:
  ClaimTable& table_;
  Digest key_;
};

/// A raw entry needs a memory key of its own, since its decoded value may be in memory under the entry's key.
Digest memory_key_of_entry(const Digest& key) { return Hasher().add("entry").add(key).finish(); }

/// A worker chooses these keys, and must not be able to name an entry of another kind.
Digest stored_key_of_slice(const Digest& key) { return Hasher().add("slice").add(key).finish(); }

template <class Value>
Cached<Value> without_dependencies(Value value) {
  return {std::make_shared<Value>(std::move(value)), std::make_shared<Dependencies>()};
}

}  // namespace

Cache::Cache(const CacheOptions& options)
    : memory_(options.memory_bytes, !options.assume_headers_unchanged),
      stores_(open_stores(options)),
      reuses_images_(options.reuse_images) {
  if (!stores_.disk_problem.empty()) report_disk_problem(stores_.disk_problem);
}

Cache::Cache(uint64_t memory_bytes, std::unique_ptr<Store> store) : memory_(memory_bytes, true) {
  stores_.in_search_order.push_back(std::move(store));
}

std::vector<Store*> Cache::stores_within(Scope scope) const {
  std::vector<Store*> stores;
  for (const auto& store : stores_.in_search_order) {
    if (store->scope() <= scope) stores.push_back(store.get());
  }
  return stores;
}

void Cache::report_disk_problem(std::string_view problem) {
  if (has_disk_problem_.exchange(true)) return;
  log_warning(concat("results are not kept on disk: ", problem, "; set WHITTLE_CACHE_DIR to a folder of your own"));
}

void Cache::put(Store& store, const Entry& entry) {
  try {
    store.put(entry);
  } catch (const std::system_error& error) {
    report_disk_problem(error.what());
  }
}

std::optional<Cache::Hit> Cache::find(const Digest& key, const SourcePaths& paths, Scope scope) {
  for (Store* store : stores_within(scope)) {
    if (std::optional<Hit> hit = find_in(*store, key, paths)) return hit;
  }
  return std::nullopt;
}

std::optional<Cache::Hit> Cache::find_in(Store& store, const Digest& key, const SourcePaths& paths) {
  Manifest manifest = Manifest::from(store.get(key));
  for (Variant& variant : manifest.variants) {
    const std::optional<std::vector<NewStamp>> new_stamps = variant.dependencies.check(paths);
    if (!new_stamps) continue;
    std::optional<Entry> entry = store.get(variant.payload);
    if (!entry) continue;
    variant.dependencies.update_stamps(*new_stamps);
    if (store.scope() == Scope::fleet) {
      for (Store* local : stores_within(Scope::machine)) add_variant(*local, key, *entry, variant.dependencies);
    } else if (!new_stamps->empty()) {
      put(store, manifest.to_entry(key));  // The new stamps spare the next hit from reading those files again.
    }
    return Hit{std::move(*entry), std::move(variant.dependencies), store.outcome()};
  }
  return std::nullopt;
}

void Cache::add_variant(Store& store, const Digest& key, const Entry& entry, const Dependencies& dependencies) {
  put(store, entry);
  Manifest manifest = Manifest::from(store.get(key));
  manifest.add({store.scope() == Scope::fleet ? dependencies.without_stamps() : dependencies, entry.key()});
  put(store, manifest.to_entry(key));
}

void Cache::insert(const Digest& key, EntryKind kind, std::string_view payload, const Dependencies& dependencies,
                   Scope scope) {
  const Entry entry(kind, Hasher().add(key).add(dependencies.digest()).finish(), payload);
  for (Store* store : stores_within(scope)) add_variant(*store, key, entry, dependencies);
}

std::unique_ptr<KeyLock> Cache::try_lock(Store& store, const Digest& key) {
  try {
    return store.try_lock(key);
  } catch (const std::system_error& error) {
    report_disk_problem(error.what());
    return std::make_unique<KeyLock>();
  }
}

Claim Cache::claim(const Digest& key, Scope scope, std::chrono::milliseconds longest_wait,
                   const Claim::IsDone& is_done) {
  const auto lock_in_process = [&] {
    return claimed_keys_.try_claim(key) ? std::make_unique<ProcessLock>(claimed_keys_, key) : nullptr;
  };
  std::vector<Claim::Layer> layers{{Scope::process, lock_in_process}};
  for (Store* store : stores_within(scope))
    layers.push_back({store->scope(), [this, store, &key] { return try_lock(*store, key); }});
  return {layers, longest_wait, is_done};
}

std::optional<Entry> Cache::get_on_this_machine(const Digest& key) const {
  for (Store* store : stores_within(Scope::machine)) {
    if (std::optional<Entry> entry = store->get(key)) return entry;
  }
  return std::nullopt;
}

std::optional<std::string> Cache::find_note(const Digest& key) {
  if (const auto remembered = memory_.find<std::string>(key)) return *remembered.value;
  if (const std::optional<Entry> entry = get_on_this_machine(key)) return std::string(entry->payload());
  return std::nullopt;
}

void Cache::insert_note(const Digest& key, std::string_view text) {
  memory_.insert(key, without_dependencies(std::string(text)), {}, text.size());
  for (Store* store : stores_within(Scope::machine)) put(*store, Entry(EntryKind::note, key, text));
}

std::optional<SliceEntry> Cache::find_shared(EntryKind kind, const Digest& key) {
  if (const auto remembered = memory_.find<std::string>(key))
    return SliceEntry{*remembered.value, CacheOutcome::memory};
  for (Store* store : stores_within(Scope::fleet)) {
    const std::optional<Entry> entry = store->get(key);
    if (!entry || entry->kind() != kind) continue;
    if (store->scope() == Scope::fleet) {
      for (Store* local : stores_within(Scope::machine)) put(*local, *entry);
    }
    return SliceEntry{std::string(entry->payload()), store->outcome()};
  }
  return std::nullopt;
}

void Cache::insert_shared(EntryKind kind, const Digest& key, std::string_view payload) {
  const Entry entry(kind, key, payload);
  memory_.insert(key, without_dependencies(std::string(payload)), {}, payload.size());
  for (Store* store : stores_within(Scope::fleet)) put(*store, entry);
}

std::optional<SliceEntry> Cache::find_slice_entry(const Digest& key) {
  return reuses_images_ ? find_shared(EntryKind::slice, stored_key_of_slice(key)) : std::nullopt;
}

void Cache::insert_slice_entry(const Digest& key, std::string_view payload) {
  insert_shared(EntryKind::slice, stored_key_of_slice(key), payload);
}

std::optional<Entry> Cache::find_entry(const Digest& key) {
  if (const auto remembered = memory_.find<Entry>(memory_key_of_entry(key))) return *remembered.value;
  return get_on_this_machine(key);
}

void Cache::insert_entry(const Entry& entry) {
  if (stores_.own_folder != nullptr) put(*stores_.own_folder, entry);
  const bool is_on_disk = stores_.own_folder != nullptr && !has_disk_problem_;
  if (is_on_disk) return;
  memory_.insert(memory_key_of_entry(entry.key()), without_dependencies(entry), {}, entry.bytes().size());
}

}  // namespace whittle::cache
