#include "cache/cache.hpp"

#include <filesystem>
#include <thread>

#include "cache/settings.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::cache {

Cache::Cache(const CacheOptions& options)
    : memory_(options.memory_bytes, !options.assume_headers_unchanged), longest_wait_(options.longest_wait) {
  if (options.use_disk) open_folders(options);
  if (const std::string address = shared_address_for(options); !address.empty()) {
    shared_ = std::make_unique<RedisStore>(RedisAddress::parse(address), options, disk_);
  }
}

Cache::Cache(uint64_t memory_bytes, std::unique_ptr<Store> store) : memory_(memory_bytes, true) {
  stores_.push_back(std::move(store));
}

void Cache::open_folders(const CacheOptions& options) {
  try {
    if (const std::string folder = folder_for(options); folder.empty()) {
      warn_once("HOME is not set");
    } else {
      // Absolute, so that the cache stays put when the program changes its working folder.
      auto disk = std::make_unique<DiskStore>(std::filesystem::absolute(folder), disk_bytes_for(options));
      disk_ = disk.get();
      stores_.push_back(std::move(disk));
    }
  } catch (const std::system_error& error) {
    warn_once(error.what());
  }
  for (const std::string& folder : read_only_folders_for(options)) {
    stores_.push_back(std::make_unique<ReadOnlyStore>(folder));
  }
}

void Cache::warn_once(std::string_view problem) {
  if (warned_.exchange(true)) return;
  log_warning(concat("results are not kept on disk: ", problem, "; set WHITTLE_CACHE_DIR to a folder of your own"));
}

void Cache::put(Store& store, const Entry& entry) {
  try {
    store.put(entry);
  } catch (const std::system_error& error) {
    warn_once(error.what());
  }
}

std::optional<Cache::Hit> Cache::find(const Digest& key, const Place& place) {
  for (const auto& store : stores_) {
    Manifest manifest = Manifest::from(store->get(key));
    for (Variant& variant : manifest.variants) {
      const auto new_stamps = variant.dependencies.check(place);
      std::optional<Entry> entry = new_stamps ? store->get(variant.payload) : std::nullopt;
      if (!new_stamps || !entry) continue;
      if (!new_stamps->empty()) {
        variant.dependencies = variant.dependencies.with_stamps(*new_stamps);
        put(*store, manifest.to_entry(key));
      }
      return Hit{std::move(*entry), std::move(variant.dependencies), store->outcome()};
    }
  }
  return std::nullopt;
}

std::optional<Cache::Hit> Cache::find_shared(const Digest& key, const Place& place) {
  if (!shared_) return std::nullopt;
  for (const Variant& variant : Manifest::from(shared_->get(key)).variants) {
    const auto stamps = variant.dependencies.check(place);
    std::optional<Entry> entry = stamps ? shared_->get(variant.payload) : std::nullopt;
    if (!stamps || !entry) continue;
    Hit hit{std::move(*entry), variant.dependencies.with_stamps(*stamps), shared_->outcome()};
    for (const auto& store : stores_) add_variant(*store, key, hit.entry, hit.dependencies);
    return hit;
  }
  return std::nullopt;
}

void Cache::add_variant(Store& store, const Digest& key, const Entry& entry, Dependencies dependencies) {
  put(store, entry);
  Manifest manifest = Manifest::from(store.get(key));
  manifest.add({std::move(dependencies), entry.key()});
  put(store, manifest.to_entry(key));
}

void Cache::insert(const Digest& key, EntryKind kind, std::string_view payload, const Dependencies& dependencies) {
  const Entry entry(kind, Hasher().add(key).add(dependencies.digest()).finish(), payload);
  for (const auto& store : stores_) add_variant(*store, key, entry, dependencies);
  if (shared_ && kind == EntryKind::image) add_variant(*shared_, key, entry, dependencies.without_stamps());
}

std::optional<Entry> Cache::find_entry(const Digest& key) {
  if (const auto remembered = memory_.find<Entry>(Hasher().add("entry").add(key).finish())) return *remembered.value;
  for (const auto& store : stores_) {
    if (std::optional<Entry> entry = store->get(key)) return entry;
  }
  return std::nullopt;
}

void Cache::insert_entry(const Entry& entry) {
  if (disk_ != nullptr) put(*disk_, entry);
  if (disk_ != nullptr && !warned_) return;
  memory_.insert<Entry>(Hasher().add("entry").add(entry.key()).finish(),
                        {std::make_shared<Entry>(entry), std::make_shared<Dependencies>()}, {}, entry.bytes().size());
}

std::optional<std::string> Cache::find_note(const Digest& key) {
  if (const auto remembered = memory_.find<std::string>(key)) return *remembered.value;
  for (const auto& store : stores_) {
    if (const auto entry = store->get(key)) return std::string(entry->payload());
  }
  return std::nullopt;
}

void Cache::insert_note(const Digest& key, std::string_view text) {
  memory_.insert<std::string>(key, {std::make_shared<std::string>(text), std::make_shared<Dependencies>()}, {},
                              text.size());
  for (const auto& store : stores_) put(*store, Entry(EntryKind::note, key, text));
}

Cache::Claim::Claim(Cache& cache, const Digest& key) : cache_(cache), key_(key) {
  {
    std::unique_lock lock(cache.mutex_);
    holds_in_process_ =
        cache.released_.wait_for(lock, cache.longest_wait_, [&] { return cache.claimed_.insert(key).second; });
  }
  if (!holds_in_process_ || cache.disk_ == nullptr) return;
  try {
    lock_ = cache.disk_->claim(key, cache.longest_wait_);
    if (!lock_) log_info("another process has long been compiling the same source; compiling it here too");
  } catch (const std::system_error& error) {
    cache.warn_once(error.what());
  }
}

void Cache::Claim::share(const std::function<bool()>& is_done) {
  using std::chrono::milliseconds;
  if (!cache_.shared_) return;
  const auto deadline = std::chrono::steady_clock::now() + cache_.longest_wait_;
  // Asked after the lease is had too, since its last holder may have just finished.
  for (milliseconds pause(5);; pause = std::min(2 * pause, milliseconds(50))) {
    lease_ = cache_.shared_->try_lease(key_);
    if (is_done() || lease_ || std::chrono::steady_clock::now() >= deadline) return;
    std::this_thread::sleep_for(pause);
  }
}

Cache::Claim::~Claim() {
  lease_.reset();
  lock_.reset();
  if (!holds_in_process_) return;
  const std::lock_guard lock(cache_.mutex_);
  cache_.claimed_.erase(key_);
  cache_.released_.notify_all();
}

}  // namespace whittle::cache
