#include "whittle/jit.hpp"

#include "runtime/context_state.hpp"
#include "toolkit/options.hpp"
#include "whittle/module.hpp"

namespace whittle {

const Compiler& default_compiler() {
  // It is never destroyed, because a static destructor may still compile.
  static const Compiler* const compiler = new Compiler;
  return *compiler;
}

std::string runtime::arch_to_request(const Context& context) {
  return context.arch() == default_arch() ? "" : context.arch();
}

Kernel jit(const std::string& source, const std::string& kernel) { return jit(source, kernel, {}); }

Kernel jit(const std::string& source, const std::string& kernel, const JitOptions& options) {
  const Context context = Context::current();
  Request request{.source = source,
                  .kernels = {kernel},
                  .arch = options.arch,
                  .headers = options.headers,
                  .include_dirs = options.include_dirs,
                  .defines = options.defines,
                  .options = options.options};
  return context.load(default_compiler().compile(runtime::for_context(std::move(request), context))).kernel(kernel);
}

Request runtime::for_context(Request request, const Context& context) {
  toolkit::Options options;
  options.add(request.options);
  if (request.arch.empty() && options.arch.empty()) request.arch = arch_to_request(context);
  const bool is_virtual = request.arch.starts_with("compute_") || options.arch.starts_with("compute_");
  if (is_virtual && request.emit != Emit::tileir) request.emit = Emit::ptx;
  return request;
}

}  // namespace whittle
