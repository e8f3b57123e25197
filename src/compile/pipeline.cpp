#include "compile/pipeline.hpp"

#include "compile/source_text.hpp"
#include "support/archive.hpp"
#include "whittle/error.hpp"

namespace whittle::compile {
namespace {

constexpr uint64_t kWorkerMemoryCache = uint64_t{64} << 20U;

std::string read_if_needed(const Request& request) {
  if (!request.source.empty()) return {};
  if (request.file.empty()) throw Error(ErrorKind::usage, "the request has neither source text nor a file");
  return read_source(request.file);
}

Image finish(std::shared_ptr<const detail::ImageData> data, Report report, Timeline& timeline) {
  report.header_mode = data->header_mode;
  report.fallback_reason = data->fallback_reason;
  report.lenient = data->is_lenient;
  report.phases = timeline.take();
  report.seconds = timeline.now();
  return {std::move(data), std::move(report)};
}

}  // namespace

Pipeline::Pipeline(const CompilerOptions& options, Client client)
    : nvrtc_path_(options.nvrtc),
      client_(client),
      reuses_images_(options.cache.reuse_images),
      may_fork_(options.may_fork),
      cache_(options.cache) {}

Pipeline::Pipeline(const std::string& nvrtc, std::unique_ptr<cache::Store> store, Client client)
    : nvrtc_path_(nvrtc),
      client_(client),
      may_fork_(client == Client::trusted),
      cache_(kWorkerMemoryCache, std::move(store)) {}

const toolkit::Installation& Pipeline::installation() {
  const std::lock_guard lock(mutex_);
  if (installation_) return *installation_;
  installation_ = toolkit::find_installation(nvrtc_path_);
  if (client_ == Client::untrusted) fence_ = std::make_shared<Fence>(installation_->include_dirs);
  return *installation_;
}

Job Pipeline::make_job(const Request& request, std::string_view text) {
  const toolkit::Installation& found = installation();
  // NVRTC searches only the folders that its caller names.
  Job job = client_ == Client::nvrtc ? Job(request, text, {{}, {}, {}, {}, found.identity}) : Job(request, text, found);
  job.mimics_nvrtc = client_ == Client::nvrtc;
  job.place.fence = fence_;
  return job;
}

Job Pipeline::make_job(const Request& request) {
  return make_job(request, request.source.empty() ? read_if_needed(request) : request.source);
}

Workshop Pipeline::open_workshop(Job& job, Timeline& timeline) {
  const cache::FileClock clock;
  const toolkit::Nvrtc& nvrtc = *timeline.measure("load", [this] { return &toolkit::Nvrtc::load(installation()); });
  job.fit_target(nvrtc);
  return {installation(), nvrtc, cache_, timeline, clock, may_fork_};
}

Built Pipeline::build_here(Job job, Timeline& timeline) {
  Workshop workshop = open_workshop(job, timeline);
  return build(job, workshop);
}

std::optional<Image> Pipeline::recall(const Request& request) {
  Timeline timeline;
  CachedImage image = cache_.memory().find<detail::ImageData>(request_key(request, request.source));
  if (!image || !reuses_images_) return std::nullopt;
  return finish(std::move(image.value), {.cache = CacheOutcome::memory}, timeline);
}

Image Pipeline::compile(const Request& request, const Delegate& delegate) {
  Timeline timeline;
  const std::string file_text = read_if_needed(request);
  const std::string_view text = request.source.empty() ? file_text : request.source;
  const Digest memory_key = request_key(request, text);
  Report report{.cache = CacheOutcome::memory};
  CachedImage image = timeline.measure(
      "cache", [&] { return reuses_images_ ? cache_.memory().find<detail::ImageData>(memory_key) : CachedImage(); });
  if (image) return finish(std::move(image.value), std::move(report), timeline);

  const Job job = make_job(request, text);
  std::optional<cache::Cache::Claim> claim;
  image = timeline.measure("cache", [&] { return find_or_claim(job, memory_key, claim, report); });
  if (!image) {
    Built built = delegate ? delegate(text, job, timeline) : build_here(job, timeline);
    image = timeline.measure("cache", [&] { return store(std::move(built), job, memory_key, report); });
  }
  return finish(std::move(image.value), std::move(report), timeline);
}

Pipeline::CachedImage Pipeline::find_or_claim(const Job& job, const Digest& memory_key,
                                              std::optional<cache::Cache::Claim>& claim, Report& report) {
  if (!reuses_images_ || !job.effective.uses_files.empty()) return {};
  const Digest key = job.key();
  CachedImage image;
  const auto accept = [&](std::optional<cache::Cache::Hit> hit) {
    std::optional<detail::ImageData> data = hit ? decode<detail::ImageData>(hit->entry.payload()) : std::nullopt;
    if (!hit || !data) return false;
    image = {std::make_shared<detail::ImageData>(std::move(*data)),
             std::make_shared<cache::Dependencies>(std::move(hit->dependencies))};
    cache_.memory().insert(memory_key, image, job.place, hit->entry.payload().size());
    report.cache = hit->outcome;
    return true;
  };
  if (accept(cache_.find(key, job.place))) return image;
  claim.emplace(cache_, key);
  // Whoever held the claim may have finished the job.
  image = cache_.memory().find<detail::ImageData>(memory_key);
  const auto is_shared = [&] { return accept(cache_.find_shared(key, job.place)); };
  if (!image && !accept(cache_.find(key, job.place)) && !is_shared()) claim->share(is_shared);
  return image;
}

Pipeline::CachedImage Pipeline::store(Built built, const Job& job, const Digest& memory_key, Report& report) {
  report.cache = CacheOutcome::miss;
  report.reused_index = built.reused_index;
  report.tokens = std::move(built.tokens);
  report.site = built.site;
  CachedImage image{std::make_shared<detail::ImageData>(std::move(built.image)), nullptr};
  if (!built.dependencies) return image;
  image.dependencies = std::make_shared<cache::Dependencies>(std::move(*built.dependencies));
  const std::string payload = encode(*image.value);
  cache_.memory().insert(memory_key, image, job.place, payload.size());
  cache_.insert(job.key(), cache::EntryKind::image, payload, *image.dependencies);
  return image;
}

}  // namespace whittle::compile
