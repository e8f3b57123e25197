#include <algorithm>

#include "commands.hpp"
#include "run_arguments.hpp"
#include "samples.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/whittle.hpp"

namespace whittle::cli {
namespace {

Dim3 read_extent(std::string_view text, std::string_view flag) {
  std::vector<unsigned> extents;
  for (const std::string_view part : split(text, contains(text, "x") ? 'x' : ','))
    extents.push_back(parse_number<unsigned>(trim(part)).value_or(0));
  if (extents.empty() || extents.size() > 3 || std::ranges::count(extents, 0U) != 0) {
    throw Error(ErrorKind::usage,
                concat(flag, " is '", text, "'; write one to three positive numbers, like 32 or 16,16"));
  }
  extents.resize(3, 1);
  return {extents[0], extents[1], extents[2]};
}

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
  if (!request.file.empty()) command.arguments.insert(command.arguments.begin(), request.file);
  request.file = "statements.cu";
  request.source = as_kernel(command.statements);
  return request;
}

const std::string& only_kernel(const Image& image) {
  if (image.kernels().size() == 1) return image.kernels()[0].name;
  std::vector<std::string> names;
  for (const KernelInfo& kernel : image.kernels()) names.push_back(kernel.name);
  throw Error(ErrorKind::usage,
              names.empty()
                  ? "the source has no kernel; for a template, name an instantiation with --kernel 'name<float>'"
                  : "choose one kernel with --kernel: " + join(names, ", "));
}

struct BoundArgument {
  std::string label;
  bool is_output;
  HostArgument host;
  std::optional<DeviceMemory> memory;
};

std::vector<BoundArgument> bind_arguments(const Kernel& kernel, const RunCommand& command) {
  const std::vector<Parameter> parameters = kernel.parameters().value_or(std::vector<Parameter>());
  if (command.arguments.size() != parameters.size()) {
    throw Error(ErrorKind::usage,
                concat(kernel.signature(), " takes ", parameters.size(), " arguments, not ", command.arguments.size()));
  }
  std::mt19937_64 random(command.seed);
  std::vector<BoundArgument> bound;
  for (const Parameter& parameter : parameters) {
    const std::string label = parameter.name.empty() ? concat(bound.size() + 1) : parameter.name;
    const std::string& text = command.arguments[bound.size()];
    try {
      bound.push_back({label, !contains(before(parameter.type, "*"), "const"), read_argument(text, parameter, random),
                       std::nullopt});
    } catch (const std::runtime_error& error) {
      throw Error(ErrorKind::usage, concat("'", text, "' does not fit the parameter ", label, " of ",
                                           kernel.signature(), ": ", error.what()));
    }
    if (bound.back().host.is_buffer)
      bound.back().memory.emplace(kernel.context(), bound.back().host.values.bytes.size());
  }
  return bound;
}

const BoundArgument& buffer_to_save(const std::vector<BoundArgument>& bound, std::string_view save,
                                    const Kernel& kernel) {
  for (size_t i = 0; i < bound.size() && !after(save, "=").empty(); ++i) {
    if (bound[i].memory && (before(save, "=") == bound[i].label || before(save, "=") == concat(i + 1))) return bound[i];
  }
  throw Error(ErrorKind::usage,
              concat("--save is '", save, "'; write BUFFER=FILE for a buffer of ", kernel.signature()));
}

double launch_once(const Stream& stream, const Kernel& kernel, const LaunchConfig& config,
                   const std::vector<BoundArgument>& bound) {
  std::vector<Argument> arguments;
  for (const BoundArgument& argument : bound) {
    const std::string& bytes = argument.host.values.bytes;
    if (argument.memory) argument.memory->upload(bytes.data(), bytes.size());
    arguments.push_back(argument.memory ? Argument::of(*argument.memory) : Argument{bytes.data(), bytes.size()});
  }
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

}  // namespace

int run(RunCommand command) {
  LaunchConfig config{.grid = read_extent(command.grid, "--grid"),
                      .block = read_extent(command.block, "--block"),
                      .shared_bytes = command.shared_bytes,
                      .cooperative = command.cooperative};
  if (!command.cluster.empty()) config.cluster = read_extent(command.cluster, "--cluster");
  Request request = request_for(command);
  const Context context = Context::primary(command.device);
  if (request.arch.empty() && context.arch() != default_arch()) request.arch = context.arch();
  if (request.arch.starts_with("compute_")) request.emit = Emit::ptx;
  const Compiler compiler;
  Image image = compiler.compile(request);
  const Report report = image.report();
  print_log(image.log());
  const std::string name = only_kernel(image);

  const Stopwatch loading;
  const std::string options = join(request.options, " ");
  if (contains(options, "-rdc=true") || contains(options, "-relocatable-device-code=true")) {
    image = compiler.link({.images = {image}, .device_runtime = contains(image.code(), "cudaCDP")});
  }
  const Kernel kernel = context.load(image).kernel(name);
  const double load_seconds = loading.seconds();

  std::vector<BoundArgument> bound = bind_arguments(kernel, command);
  for (const std::string& save : command.saves) require_other_file(request, std::string(after(save, "=")));
  for (const std::string& save : command.saves) buffer_to_save(bound, save, kernel);
  const Stream stream(context, {.tracking = Tracking::off});
  std::vector<double> times(static_cast<size_t>(command.repeat));
  std::ranges::generate(times, [&] { return launch_once(stream, kernel, config, bound); });

  for (BoundArgument& argument : bound) {
    if (!argument.memory) continue;
    argument.memory->download(argument.host.values.bytes.data(), argument.memory->size());
    if (argument.is_output) print(concat(argument.label, ": ", summarize(argument.host.values), "\n"));
  }
  for (const std::string& save : command.saves)
    write_result(std::string(after(save, "=")), to_npy(buffer_to_save(bound, save, kernel).host.values));
  print_error(concat("compile ", milliseconds(report.seconds), " (cache ", to_string(report.cache), "), load ",
                     milliseconds(load_seconds), ", kernel ", milliseconds(median(times)),
                     command.repeat > 1 ? concat(" (median of ", command.repeat, ")") : "", "\n"));
  return kDone;
}

}  // namespace whittle::cli
