#include "compiler/worker_executor.hpp"

#include <filesystem>

#include "compiler/worker_protocol.hpp"
#include "headers/header_index.hpp"

namespace whittle::compiler {

std::optional<Compiled> WorkerExecutor::compile(const Job& job, Timeline& timeline, const Cancellation& cancellation) {
  workers::WorkerProcess* const worker = timeline.measure("load", [&] {
    return slot_.ready_worker(encode_handshake(installation(), job.caller),
                              toolkit::lasting_options(job.input.options.others));
  });
  if (worker == nullptr) return std::nullopt;

  std::error_code ignored;
  WorkerTask task{job.request, job.target_is_default, std::filesystem::current_path(ignored)};
  task.request.arch = job.input.target.name();
  std::optional<workers::ConfinedTask> confined;
  if (const SentFiles* sent = job.input.paths.sent.get()) {
    task.sent = sent->listing();
    // This is the narrowest compartment in which an edited kernel still finds its header index.
    confined = {headers::key_of_prelude(job.input, slice::find_prelude(job.input.source)), sent};
  }
  const double start = timeline.now();
  std::optional<WorkerResult> result =
      decode<WorkerResult>(worker->run(encode(task), job.input.name(), cancellation, confined));
  if (!result) worker->fail(job.input.name());
  timeline.add_all(std::move(result->phases), start);
  result->compiled.site = Site::worker;
  return std::move(result->compiled);
}

}  // namespace whittle::compiler
