#include "whittle/compiler.hpp"

#include <mutex>

#include "compile/builder.hpp"
#include "compile/embedded.hpp"
#include "compile/inspection.hpp"
#include "compile/linker.hpp"
#include "compile/preprocessor.hpp"
#include "compile/source_text.hpp"
#include "support/archive.hpp"
#include "whittle/error.hpp"

namespace whittle {

using compile::Job;
using compile::Timeline;
using compile::Workshop;
using CachedImage = cache::Cached<detail::ImageData>;

class Compiler::State {
 public:
  explicit State(const CompilerOptions& options)
      : nvrtc_path_(options.nvrtc),
        reuses_images_(options.cache.reuse_images),
        may_fork_(options.may_fork),
        cache_(options.cache) {}

  Image compile(const Request& request) {
    Timeline timeline;
    const std::string file_text = read_if_needed(request);
    const std::string_view text = request.source.empty() ? file_text : request.source;
    const Digest memory_key = compile::request_key(request, text);
    Report report;
    report.cache = CacheOutcome::memory;
    CachedImage image = timeline.measure(
        "cache", [&] { return reuses_images_ ? cache_.memory().find<detail::ImageData>(memory_key) : CachedImage(); });
    if (!image) image = find_or_build(Job(request, text, installation()), memory_key, timeline, report);
    report.header_mode = image.value->header_mode;
    report.fallback_reason = image.value->fallback_reason;
    report.lenient = image.value->is_lenient;
    report.phases = timeline.take();
    report.seconds = timeline.now();
    return {std::move(image.value), std::move(report)};
  }

  /// Calls `work(job, workshop)` with NVRTC loaded.
  template <class Work>
  auto with_job(const Request& request, const Work& work) {
    Timeline timeline;
    Job job(request, request.source.empty() ? read_if_needed(request) : request.source, installation());
    Workshop workshop = open_workshop(job, timeline);
    return work(job, workshop);
  }

  const toolkit::Installation& installation() {
    const std::lock_guard lock(mutex_);
    if (!installation_) installation_ = toolkit::find_installation(nvrtc_path_);
    return *installation_;
  }

 private:
  static std::string read_if_needed(const Request& request) {
    if (!request.source.empty()) return {};
    if (request.file.empty()) throw Error(ErrorKind::usage, "the request has neither source text nor a file");
    return compile::read_source(request.file);
  }

  Workshop open_workshop(Job& job, Timeline& timeline) {
    const cache::FileClock clock;
    const toolkit::Nvrtc& nvrtc = *timeline.measure("load", [this] { return &toolkit::Nvrtc::load(installation()); });
    job.fit_target(nvrtc);
    return {installation(), nvrtc, cache_, timeline, clock, may_fork_};
  }

  CachedImage find_stored(const Job& job, const Digest& key, const Digest& memory_key, Report& report) {
    std::optional<cache::Cache::Hit> hit = cache_.find(key, job.place);
    std::optional<detail::ImageData> data = hit ? decode<detail::ImageData>(hit->entry.payload()) : std::nullopt;
    if (!hit || !data) return {};
    CachedImage image{std::make_shared<detail::ImageData>(std::move(*data)),
                      std::make_shared<cache::Dependencies>(std::move(hit->dependencies))};
    cache_.memory().insert(memory_key, image, job.place, hit->entry.payload().size());
    report.cache = hit->outcome;
    return image;
  }

  CachedImage find_or_build(Job job, const Digest& memory_key, Timeline& timeline, Report& report) {
    const Digest key = job.key();
    std::optional<cache::Cache::Claim> claim;
    CachedImage image = timeline.measure("cache", [&] {
      if (!reuses_images_ || !job.effective.uses_files.empty()) return CachedImage();
      if (CachedImage stored = find_stored(job, key, memory_key, report)) return stored;
      claim.emplace(cache_, key);
      // Whoever held the claim may have finished the job.
      CachedImage remembered = cache_.memory().find<detail::ImageData>(memory_key);
      return remembered ? remembered : find_stored(job, key, memory_key, report);
    });
    if (image) return image;

    Workshop workshop = open_workshop(job, timeline);
    compile::Built built = compile::build(job, workshop);
    report.cache = CacheOutcome::miss;
    report.reused_index = built.reused_index;
    report.tokens = std::move(built.tokens);
    image.value = std::make_shared<detail::ImageData>(std::move(built.image));
    if (!built.dependencies) return image;
    image.dependencies = std::make_shared<cache::Dependencies>(std::move(*built.dependencies));
    timeline.measure("cache", [&] {
      const std::string payload = encode(*image.value);
      cache_.memory().insert(memory_key, image, job.place, payload.size());
      cache_.insert(key, cache::EntryKind::image, payload, *image.dependencies);
    });
    return image;
  }

  std::string nvrtc_path_;
  bool reuses_images_;
  bool may_fork_;
  cache::Cache cache_;
  std::mutex mutex_;
  std::optional<toolkit::Installation> installation_;
};

Compiler::Compiler() : Compiler(CompilerOptions()) {}

Compiler::Compiler(const CompilerOptions& options) : state_(std::make_shared<State>(options)) {}

Image Compiler::compile(const Request& request) const { return state_->compile(request); }

Image Compiler::link(const LinkRequest& request) const { return compile::link(request, state_->installation()); }

Verification Compiler::verify(const Request& request) const { return state_->with_job(request, compile::verify); }

std::string Compiler::trim(const Request& request) const { return state_->with_job(request, compile::trim_source); }

std::vector<std::vector<Cause>> Compiler::why(const Request& request, const std::string& name) const {
  return state_->with_job(
      request, [&name](const Job& job, Workshop& workshop) { return compile::explain(job, workshop, name); });
}

ToolkitInfo Compiler::toolkit() const {
  const toolkit::Installation& installation = state_->installation();
  const toolkit::Nvrtc& nvrtc = toolkit::Nvrtc::load(installation);
  ToolkitInfo info{installation.library, installation.found_through, nvrtc.major(),
                   nvrtc.minor(),        installation.include_dirs,  nvrtc.architectures()};
  try {
    compile::resident_lines(nvrtc, {});
    compile::resident_macros(nvrtc, {});
  } catch (const slice::Unsliceable& problem) {
    info.slicing_problem = problem.what();
  }
  return info;
}

std::string version() { return WHITTLE_VERSION; }

std::string minimal_header() { return std::string(compile::embedded_headers().at("intrinsics.h")); }

}  // namespace whittle
