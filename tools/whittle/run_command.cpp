#include <algorithm>

#include "bound_arguments.hpp"
#include "commands.hpp"
#include "launch_shape.hpp"
#include "runtime/context_state.hpp"
#include "runtime/main_kernel.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/samples.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/whittle.hpp"

namespace whittle::cli {
namespace {

/// Bare statements become a kernel. Their #include lines move in front of it, and all lines keep their numbers.
std::string as_kernel(const std::string& statements) {
  if (std::ranges::any_of(slice::lex(statements), [](const slice::Lexeme& word) { return word.text == "__global__"; }))
    return statements;
  std::string includes;
  std::string body;
  for (const std::string_view line : split(statements, '\n')) {
    const bool is_include = trim(line).starts_with('#') && trim(after(line, "#")).starts_with("include");
    includes += is_include ? concat(line, "\n") : "";
    body += is_include ? "\n" : concat(line, "\n");
  }
  return concat(includes, "extern \"C\" __global__ void statements() {\n#line 1\n", body, ";}\n");
}

Request request_for(RunCommand& command) {
  Request request = std::move(command.request);
  if (command.statements.empty()) {
    if (request.file.empty())
      throw Error(ErrorKind::usage, "name a file, - for standard input, or statements after -e");
    return with_standard_input(std::move(request));
  }
  // With -e there is no file, so the first word is an argument.
  if (!request.file.empty()) command.launch.arguments.insert(command.launch.arguments.begin(), request.file);
  request.file = "statements.cu";
  request.source = as_kernel(command.statements);
  return request;
}

double launch_once(const Stream& stream, const Kernel& kernel, const LaunchConfig& config,
                   const BoundArguments& bound) {
  const std::vector<Argument> arguments = bound.for_launch();
  bound.reset_buffers(stream);
  const Event start(stream.context());
  const Event end(stream.context());
  stream.record(start);
  stream.launch(kernel, config, arguments);
  try {
    stream.record(end);
    stream.context().synchronize();
  } catch (const Error& error) {
    const bool asserted = error.status() == CUDA_ERROR_ASSERT;
    throw Error(ErrorKind::driver, concat(kernel.name(), " failed on the device: ", after(error.what(), "failed: "),
                                          asserted ? "" : "; compute-sanitizer can tell where"));
  }
  return end.seconds_since(start);
}

void refuse_stray_writes(const Kernel& kernel, const BoundArguments& bound) {
  for (const BoundArgument& argument : bound.all()) {
    if (!argument.buffer) continue;
    const std::optional<int64_t> index = argument.buffer->find_stray_write();
    if (!index) continue;
    const ElementType& type = argument.buffer->type();
    throw Error(ErrorKind::driver,
                concat(kernel.name(), " wrote outside a buffer: ", argument.label, "[", *index, "] was changed, and ",
                       argument.label, " has ", argument.buffer->memory().size() / (type.size * type.lanes),
                       " elements; compute-sanitizer can tell where"));
  }
}

}  // namespace

int run(RunCommand command) {
  const Variant without_values(std::make_shared<std::vector<Sweep>>(), 0);
  const LaunchConfig config = LaunchShape(command.launch, {}).config_for(without_values);
  Request request = request_for(command);
  const Context context = Context::primary(command.launch.device);
  request = runtime::for_context(std::move(request), context);
  const Compiler compiler;
  const Image image = compiler.compile(request);
  const Report& report = image.report();
  print_log(image.log());
  const std::string name = runtime::only_kernel(image);

  const Stopwatch loading;
  const Kernel kernel = context.load(runtime::loadable(compiler, request, image)).kernel(name);
  const double load_seconds = loading.seconds();

  const BoundArguments bound(compiler, request, kernel, command.launch.arguments, command.launch.seed);
  for (const std::string& save : command.saves) require_other_file(request, std::string(after(save, "=")));
  for (const std::string& save : command.saves) bound.buffer_in("--save", save);
  const Stream stream(context, {.tracking = Tracking::off});
  std::vector<double> times(static_cast<size_t>(command.repeat));
  std::ranges::generate(times, [&] { return launch_once(stream, kernel, config, bound); });
  refuse_stray_writes(kernel, bound);

  for (const BoundArgument& argument : bound.all()) {
    if (argument.buffer && argument.is_output()) print(concat(argument.label, ": ", argument.buffer->summary(), "\n"));
  }
  for (const std::string& save : command.saves) {
    if (const auto& buffer = bound.buffer_in("--save", save).buffer)
      write_result(std::string(after(save, "=")), to_npy(buffer->download()));
  }
  print_error(concat("compile ", milliseconds(report.seconds), " (cache ", to_string(report.cache), "), load ",
                     milliseconds(load_seconds), ", kernel ", milliseconds(median(times)),
                     command.repeat > 1 ? concat(" (median of ", command.repeat, ")") : "", "\n"));
  return kDone;
}

}  // namespace whittle::cli
