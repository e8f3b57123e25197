#include "compiler/in_process_executor.hpp"

#include "compiler/plan_runner.hpp"

namespace whittle::compiler {

headers::CompileContext InProcessExecutor::prepare(Job& job, Timeline& timeline) {
  const headers::CompileContext context{installation(), cache_, timeline, {}, may_fork_};
  if (job.depends_on_release()) job.fit_to(context.nvrtc().release());
  return context;
}

std::optional<Compiled> InProcessExecutor::compile(const Job& job, Timeline& timeline,
                                                   const Cancellation& /*cancellation*/) {
  Job fitted = job;
  headers::CompileContext context = prepare(fitted, timeline);
  context.slices = &cache_;
  return plan_and_compile(fitted, context);
}

}  // namespace whittle::compiler
