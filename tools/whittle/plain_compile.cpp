#include "plain_compile.hpp"

#include "compiler/job.hpp"
#include "support/stopwatch.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {

double compile_plainly(const Request& request) {
  const Stopwatch stopwatch;
  const toolkit::Installation installation = toolkit::find_installation({});
  const toolkit::Program program = compiler::Job(request, installation).input.stock_program();
  const toolkit::ProgramOutput output = toolkit::Nvrtc::load(installation).compile(program);
  if (!output.succeeded()) throw CompileError(output.log, {}, "nvrtcCompileProgram", output.status);
  return stopwatch.seconds();
}

}  // namespace whittle::cli
