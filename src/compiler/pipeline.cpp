#include "compiler/pipeline.hpp"

#include "compiler/request_fields.hpp"
#include "support/cancellation.hpp"

namespace whittle::compiler {
namespace {

CompileResult with_full_report(CompileResult result, Timeline& timeline) {
  const detail::ImageData& image = *result.cached.value;
  result.report.header_mode = image.header_mode;
  result.report.fallback_reason = image.fallback_reason;
  result.report.lenient = image.is_lenient;
  if (result.report.cache != CacheOutcome::miss && result.report.cache_key == CacheKey::none)
    result.report.cache_key = CacheKey::source;
  result.report.phases = timeline.take();
  result.report.seconds = timeline.now();
  return result;
}

Job make_job(Request request, std::string file_text, Executor& executor, Caller caller,
             const std::shared_ptr<const SentFiles>& sent) {
  if (request.source.empty()) request.source = std::move(file_text);
  return {std::move(request), executor.installation(), caller, sent};
}

}  // namespace

CompileResult Pipeline::compile(const Request& request, Executors executors, const Cancellation& cancellation,
                                const std::shared_ptr<const SentFiles>& sent) {
  Timeline timeline;
  std::string file_text = read_request_file(request);

  // 1. The memory layer answers from a hash of the raw request.
  ImageKeys keys{.request_key = request_key(request, file_text, sent.get())};
  CompileResult result = timeline.measure("cache", [&] { return images_.find_in_memory(keys.request_key); });
  if (result) return with_full_report(std::move(result), timeline);

  // 2. The request is checked, and becomes a job.
  const Job job = make_job(request, std::move(file_text), *executors[0], caller_, sent);
  keys.job_key = job.key();
  keys.of_executor = executors[0]->location_for(keys.job_key);

  // 3. The stores answer.
  result = timeline.measure("cache", [&] { return images_.find_in_stores(job, keys); });
  if (result) return with_full_report(std::move(result), timeline);

  // 4. The first available executor compiles the job, unless an equal request does so meanwhile.
  std::optional<cache::Claim> claim;
  for (Executor* executor : executors) {
    if (!claim && !executor->joins_equal_requests()) {
      result =
          timeline.measure("cache", [&] { return images_.wait_or_claim(job, keys, cancellation, claim.emplace()); });
      if (result) return with_full_report(std::move(result), timeline);
    }
    throw_if_cancelled(cancellation, job.input.name());
    std::optional<Compiled> compiled = executor->compile(job, timeline, cancellation);
    if (!compiled) continue;

    // 5. The image is stored, and then the claim ends.
    const StoreLocation location = executor->location_for(keys.job_key);
    result =
        timeline.measure("cache", [&] { return images_.store(std::move(*compiled), job, keys.request_key, location); });
    return with_full_report(std::move(result), timeline);
  }
  throw Error(ErrorKind::environment, concat("nothing is available to compile '", job.input.name(), "'"));
}

CompileResult Pipeline::find_in_memory(const Digest& request_key, std::optional<uint64_t> epoch) {
  Timeline timeline;
  CompileResult result = images_.find_in_memory(request_key, epoch);
  return result ? with_full_report(std::move(result), timeline) : CompileResult();
}

}  // namespace whittle::compiler
