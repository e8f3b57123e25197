#include "compiler/in_process_executor.hpp"

#include "compiler/plan_runner.hpp"

namespace whittle::compiler {

headers::CompileContext InProcessExecutor::prepare(Job& job, Timeline& timeline) {
  const cache::FileClock clock;
  const toolkit::Nvrtc& nvrtc = *timeline.measure("load", [this] { return &toolkit::Nvrtc::load(installation()); });
  job.fit_to(nvrtc);
  return {installation(), nvrtc, cache_, timeline, clock, may_fork_};
}

std::optional<Compiled> InProcessExecutor::compile(const Job& job, Timeline& timeline,
                                                   const Cancellation& /*cancellation*/) {
  Job fitted = job;
  headers::CompileContext context = prepare(fitted, timeline);
  context.slices = &cache_;
  return plan_and_compile(fitted, context);
}

}  // namespace whittle::compiler
