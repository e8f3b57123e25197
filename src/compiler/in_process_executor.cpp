#include "compiler/in_process_executor.hpp"

#include "compiler/plan_runner.hpp"

namespace whittle::compiler {

std::optional<Compiled> InProcessExecutor::compile(const Job& job, Timeline& timeline,
                                                   const Cancellation& /*cancellation*/) {
  headers::CompileContext context = make_context(timeline);
  context.slices = &cache_;
  return plan_and_compile(job, context);
}

}  // namespace whittle::compiler
