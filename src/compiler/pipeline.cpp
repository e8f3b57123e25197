#include "compiler/pipeline.hpp"

#include "compiler/request_fields.hpp"
#include "support/cancellation.hpp"

namespace whittle::compiler {
namespace {

Image to_image(ReportedImage result, Timeline& timeline) {
  Report& report = result.report;
  report.header_mode = result.data->header_mode;
  report.fallback_reason = result.data->fallback_reason;
  report.lenient = result.data->is_lenient;
  report.phases = timeline.take();
  report.seconds = timeline.now();
  return {std::move(result.data), std::move(report)};
}

Request with_text(Request request, std::string_view text) {
  if (request.source.empty()) request.source = text;
  return request;
}

struct Execution {
  const Executor& executor;
  Compiled compiled;
};

Execution execute(const Job& job, Executors executors, Timeline& timeline, const Cancellation& cancellation) {
  for (Executor* executor : executors) {
    throw_if_cancelled(cancellation, job.input.name());
    if (std::optional<Compiled> compiled = executor->compile(job, timeline, cancellation))
      return {*executor, std::move(*compiled)};
  }
  throw Error(ErrorKind::environment, concat("nothing is available to compile '", job.input.name(), "'"));
}

}  // namespace

Image Pipeline::compile(const Request& request, Executors executors, const Cancellation& cancellation) {
  Timeline timeline;
  const std::string file_text = read_request_file(request);

  // 1. The memory layer answers from a hash of the raw request.
  const Digest memory_key = request_key(request, file_text);
  ReportedImage result = timeline.measure("cache", [&] { return images_.find_in_memory(memory_key); });
  if (result) return to_image(std::move(result), timeline);

  // 2. The request is checked, and becomes a job.
  const Job job(with_text(request, file_text), executors[0]->installation(), caller_);
  const Digest job_key = job.key();

  // 3. The stores answer, perhaps after a wait for an equal request. After a miss, equal requests wait for this one.
  cache::Claim claim;
  const ImageKeys keys{memory_key, job_key, executors[0]->slot_for(job_key)};
  result = timeline.measure("cache", [&] { return images_.find_or_claim(job, keys, cancellation, claim); });
  if (result) return to_image(std::move(result), timeline);

  // 4. The first available executor compiles the job.
  Execution done = execute(job, executors, timeline, cancellation);

  // 5. The image is stored.
  const CacheSlot slot = done.executor.slot_for(job_key);
  result = timeline.measure("cache", [&] { return images_.store(std::move(done.compiled), job, memory_key, slot); });
  return to_image(std::move(result), timeline);
}

std::optional<Image> Pipeline::find_in_memory(const Request& request) {
  Timeline timeline;
  ReportedImage result = images_.find_in_memory(request_key(request, {}));
  if (!result) return std::nullopt;
  return to_image(std::move(result), timeline);
}

}  // namespace whittle::compiler
