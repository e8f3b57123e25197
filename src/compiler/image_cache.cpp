#include "compiler/image_cache.hpp"

#include "cache/revision.hpp"
#include "support/archive.hpp"
#include "support/cancellation.hpp"
#include "support/log.hpp"

namespace whittle::compiler {

CompileResult ImageCache::find_in_memory(const Digest& request_key, std::optional<uint64_t> epoch) {
  if (!reuses_images_) return {};
  return {cache_.memory().find<detail::ImageData>(request_key, {.epoch = epoch}), {.cache = CacheOutcome::memory}};
}

CompileResult ImageCache::find_in_stores(const Job& job, const ImageKeys& keys, cache::Scope scope) {
  if (!may_reuse_image(job)) return {};
  const cache::SourcePaths& paths = job.input.paths;
  std::optional<cache::Cache::Hit> hit;
  if (keys.of_executor.key != keys.job_key) hit = cache_.find(keys.of_executor.key, paths, keys.of_executor.scope);
  if (!hit) hit = cache_.find(keys.job_key, paths, scope);
  if (!hit) return {};
  std::optional<detail::ImageData> data = decode<detail::ImageData>(cache::image_in(hit->entry.payload()));
  if (!data) return {};
  CompileResult result{{std::make_shared<detail::ImageData>(std::move(*data)),
                        std::make_shared<cache::Dependencies>(std::move(hit->dependencies))},
                       {.cache = hit->outcome}};
  cache_.memory().insert(keys.request_key, result.cached, paths, hit->entry.payload().size());
  return result;
}

CompileResult ImageCache::wait_or_claim(const Job& job, const ImageKeys& keys, const Cancellation& cancellation,
                                        cache::Claim& claim) {
  if (!may_reuse_image(job)) return {};
  CompileResult result;
  claim = cache_.claim(keys.job_key, cache::Scope::fleet, longest_wait_, [&](cache::Scope scope) {
    throw_if_cancelled(cancellation, job.input.name());
    result = find_in_memory(keys.request_key);
    if (!result) result = find_in_stores(job, keys, scope);
    return static_cast<bool>(result);
  });
  if (!result && !claim.is_held())
    log_info(concat("an equal compile of '", job.input.name(), "' is taking long; compiling it here too"));
  return result;
}

CompileResult ImageCache::store(Compiled compiled, const Job& job, const Digest& request_key,
                                const StoreLocation& location) {
  CompileResult result{{std::make_shared<detail::ImageData>(std::move(compiled.image)), nullptr},
                       {.cache = compiled.cache,
                        .reused_index = compiled.reused_index,
                        .tokens = std::move(compiled.tokens),
                        .site = compiled.site,
                        .cache_key = compiled.is_found_by_slice ? CacheKey::slice : CacheKey::none}};
  if (!compiled.dependencies) return result;
  result.cached.dependencies = std::make_shared<cache::Dependencies>(std::move(*compiled.dependencies));
  const std::string payload = cache::image_payload(encode(*result.cached.value));
  cache_.memory().insert(request_key, result.cached, job.input.paths, payload.size());
  if (!compiled.is_for_memory_only)
    cache_.insert(location.key, cache::EntryKind::image, payload, *result.cached.dependencies, location.scope);
  return result;
}

}  // namespace whittle::compiler
