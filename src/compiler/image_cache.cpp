#include "compiler/image_cache.hpp"

#include "cache/revision.hpp"
#include "support/archive.hpp"
#include "support/cancellation.hpp"
#include "support/log.hpp"

namespace whittle::compiler {

using CachedImage = cache::Cached<detail::ImageData>;

ReportedImage ImageCache::find_in_memory(const Digest& request_key) {
  if (!reuses_images_) return {};
  return {cache_.memory().find<detail::ImageData>(request_key).value, {.cache = CacheOutcome::memory}};
}

ReportedImage ImageCache::find_in_stores(const Job& job, const ImageKeys& keys) {
  const cache::SourcePaths& paths = job.input.paths;
  std::optional<cache::Cache::Hit> hit;
  if (keys.of_executor.key != keys.of_job) hit = cache_.find(keys.of_executor.key, paths, keys.of_executor.reach);
  if (!hit) hit = cache_.find(keys.of_job, paths, cache::Reach::fleet);
  if (!hit) return {};
  std::optional<detail::ImageData> data = decode<detail::ImageData>(cache::image_in(hit->entry.payload()));
  if (!data) return {};
  const CachedImage image{std::make_shared<detail::ImageData>(std::move(*data)),
                          std::make_shared<cache::Dependencies>(std::move(hit->dependencies))};
  cache_.memory().insert(keys.in_memory, image, paths, hit->entry.payload().size());
  return {image.value, {.cache = hit->outcome}};
}

ReportedImage ImageCache::find_or_claim(const Job& job, const ImageKeys& keys, const Cancellation& cancellation,
                                        cache::Claim& claim) {
  const bool is_ever_stored = job.input.effective.uses_files.empty();
  if (!reuses_images_ || !is_ever_stored) return {};
  ReportedImage result = find_in_stores(job, keys);
  if (result) return result;
  claim = cache_.claim(keys.of_executor.key, keys.of_executor.reach, longest_wait_, [&] {
    throw_if_cancelled(cancellation, job.input.name());
    result = find_in_memory(keys.in_memory);
    if (!result) result = find_in_stores(job, keys);
    return static_cast<bool>(result);
  });
  if (!result && !claim.is_held()) log_info("another has long been compiling the same source; compiling it here too");
  return result;
}

ReportedImage ImageCache::store(Compiled compiled, const Job& job, const Digest& request_key, const CacheSlot& slot) {
  ReportedImage result{std::make_shared<detail::ImageData>(std::move(compiled.image)),
                       {.cache = compiled.cache,
                        .reused_index = compiled.reused_index,
                        .tokens = std::move(compiled.tokens),
                        .site = compiled.site}};
  if (!compiled.dependencies) return result;
  const CachedImage image{result.data, std::make_shared<cache::Dependencies>(std::move(*compiled.dependencies))};
  const std::string payload = cache::image_payload(encode(*image.value));
  cache_.memory().insert(request_key, image, job.input.paths, payload.size());
  if (!compiled.is_for_memory_only)
    cache_.insert(slot.key, cache::EntryKind::image, payload, *image.dependencies, slot.reach);
  return result;
}

}  // namespace whittle::compiler
