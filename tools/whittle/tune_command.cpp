#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "bound_arguments.hpp"
#include "commands.hpp"
#include "compiler/compiler_state.hpp"
#include "launch_shape.hpp"
#include "restarts.hpp"
#include "runtime/context_state.hpp"
#include "runtime/main_kernel.hpp"
#include "support/text.hpp"
#include "sweep_flag.hpp"
#include "tune/gpu_bench.hpp"
#include "tune/winner.hpp"
#include "tune_report.hpp"
#include "whittle/module.hpp"

namespace whittle::cli {
namespace {

/// Hashes everything on the command line that can change a variant's time or its results.
std::string default_problem(const TuneCommand& command) {
  const LaunchFlags& launch = command.launch;
  Hasher hasher;
  hasher.add(launch.grid)
      .add(launch.block)
      .add(launch.cluster)
      .add(launch.shared_bytes)
      .add(encode(launch.cooperative));
  hasher.add(launch.seed).add_all(command.workspaces);
  for (const std::string& argument : launch.arguments) {
    const bool has_type = ElementType::from_name(before(argument, ":")).has_value();
    hasher.add(argument);
    if (argument.ends_with(".npy")) hasher.add(read_file(has_type ? std::string(after(argument, ":")) : argument));
  }
  for (const std::string& expectation : command.expectations)
    hasher.add(before(expectation, "=")).add(read_file(std::string(after(expectation, "="))));
  return hasher.finish().hex();
}

/// Reads all that needs no GPU, so that a mistake there is reported on any machine.
TuneRequest read_tune_request(const TuneCommand& command) {
  TuneRequest request{.request = compiler::with_source_text(with_standard_input(command.request)),
                      .problem = command.problem,
                      .max_variants = command.max_variants,
                      .max_time = as_milliseconds(command.max_seconds),
                      .launch_timeout = as_milliseconds(command.launch_timeout),
                      .flush_l2 = command.flush_l2,
                      .retune = command.retune};
  for (const std::string& sweep : command.sweeps) request.space.push_back(read_sweep(sweep));
  for (const std::string& sweep : command.launch_sweeps)
    request.space.emplace_back(read_sweep(sweep)).is_for_launch_only = true;
  std::vector<Expression> constraints;
  constraints.reserve(command.constraints.size());
  for (const std::string& text : command.constraints)
    constraints.push_back(Expression::read(text, "--where", request.space));
  request.constraint = [constraints](const Variant& variant) {
    return std::ranges::all_of(constraints, [&](const Expression& holds) { return holds.evaluate(variant) != 0; });
  };
  return request;
}

/// The arguments get their types from the first variant that loads.
BoundArguments bind_to_first_kernel(const TuneCommand& command, const tuner::Space& space, const Request& common,
                                    const Compiler& compiler, const Context& context) {
  constexpr size_t kMostTries = 1024;
  std::exception_ptr first_failure;
  // Each batch is twice as large, so that a source which never compiles is found out in parallel.
  for (size_t begin = 0; begin < std::min(space.size(), kMostTries); begin = 2 * begin + 1) {
    std::vector<Request> requests;
    for (size_t i = begin; i < std::min(2 * begin + 1, space.size()); ++i)
      requests.push_back(space.request_for(common, space.at(i)));
    std::vector<std::future<Image>> images = compiler.compile_all(requests);
    for (size_t i = 0; i < images.size(); ++i) {
      std::optional<Kernel> kernel;
      try {
        const Image image = images[i].get();
        kernel = context.load(runtime::loadable(compiler, requests[i], image))
                     .kernel(tuner::kernel_to_tune(requests[i], image));
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::environment) throw;
        if (!first_failure) first_failure = std::current_exception();
      }
      if (kernel) return {compiler, requests[i], *kernel, command.launch.arguments, command.launch.seed};
    }
  }
  std::rethrow_exception(first_failure);
}

Compare comparison_for(const ElementType& type) {
  if (type.is_integer()) return Compare::exact;
  if (type.kind == ElementType::Kind::brain_float) return Compare::bf16;
  if (type.size == 2) return Compare::f16;
  return type.size == 4 ? Compare::f32 : Compare::f64;
}

DeviceMemory read_expected(const std::string& path, const BoundArgument& argument, const DeviceBuffer& buffer) {
  const Array array = read_array(path, buffer.type());
  const size_t wanted = buffer.memory().size() / buffer.type().size;
  if (array.count() != wanted)
    throw Error(ErrorKind::usage,
                concat("'", path, "' has ", array.count(), " values, and ", argument.label, " has ", wanted));
  const DeviceMemory expected(buffer.memory().context(), array.bytes.size());
  expected.upload(array.bytes.data(), array.bytes.size());
  return expected;
}

std::vector<TuneOutput> outputs_of(const TuneCommand& command, const BoundArguments& bound) {
  std::map<const BoundArgument*, std::string> expected;
  std::set<const BoundArgument*> workspaces;
  for (const std::string& text : command.expectations) expected[&bound.buffer_in("--expect", text)] = after(text, "=");
  for (const std::string& name : command.workspaces) workspaces.insert(&bound.buffer_named("--workspace", name));
  std::vector<TuneOutput> outputs;
  for (const BoundArgument& argument : bound.all()) {
    if (!argument.buffer) continue;
    const DeviceBuffer& buffer = *argument.buffer;
    const auto [ahead, behind] = buffer.guard_bands();
    outputs.push_back(
        {.memory = ahead, .compare = Compare::unchanged, .name = "the guard band before " + argument.label});
    outputs.push_back(
        {.memory = behind, .compare = Compare::unchanged, .name = "the guard band after " + argument.label});
    if (!argument.is_output() && !expected.contains(&argument)) continue;
    TuneOutput output{.memory = buffer.memory(), .compare = comparison_for(buffer.type()), .name = argument.label};
    if (workspaces.contains(&argument)) {
      output.compare = Compare::none;
    } else if (output.compare != Compare::exact) {
      output.rtol = command.rtol;
      output.atol = command.atol;
    }
    if (expected.contains(&argument)) output.expected = read_expected(expected[&argument], argument, buffer);
    outputs.push_back(std::move(output));
  }
  return outputs;
}

void report(const TuneCommand& command, const TuneRequest& request, const Tuning& tuning) {
  const auto is_winner = [&](const Trial& trial) { return trial.variant.index() == tuning.winner.index(); };
  const TuneReport report{tuning.kernel.context().device_name(), request.space, tuning.trials,
                          static_cast<size_t>(std::ranges::find_if(tuning.trials, is_winner) - tuning.trials.begin()),
                          tuning.was_stored};
  print(command.json ? to_text(report.json()) : report.table());
  if (!command.chart.empty()) write_result(command.chart, report.chart());
}

/// Each process of a search gets this from those before it.
struct Inheritance {
  File journal = File::anonymous();
  File tally = File::anonymous();  ///< Its size is the number of variants that have been tried.
  Stopwatch stopwatch{};
};

/// Throws the first variant's error if no variant has a launch shape.
void require_some_launch(const tuner::Space& space, const LaunchShape& shape) {
  std::exception_ptr first_failure;
  for (size_t i = 0; i < space.size(); ++i) {
    try {
      shape.config_for(space.at(i));
      return;
    } catch (const Error&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

/// Returns nothing if a variant cost the context.
std::optional<int> tune_on_gpu(const TuneCommand& command, TuneRequest request, const tuner::Space& space,
                               const LaunchShape& shape, const Inheritance& inherited) {
  const Context context = Context::primary(command.launch.device);
  const Compiler compiler({.workers = command.workers.options()});
  const BoundArguments bound =
      bind_to_first_kernel(command, space, runtime::for_context(request.request, context), compiler, context);
  bound.reset_buffers(Stream(context, {.tracking = Tracking::off}));
  request.outputs = outputs_of(command, bound);
  request.launch = [&](const Stream& stream, const Kernel& kernel, const Variant& variant) {
    bound.require_same_parameters(kernel);
    stream.launch(kernel, shape.config_for(variant), bound.for_launch());
  };
  std::optional<ProgressBar> progress;
  request.progress = [&](const Trial& trial, size_t done, size_t total) {
    inherited.tally.write_at(done - 1, "|");
    (progress ? *progress : progress.emplace(total)).begin_step(trial.variant.label());
  };
  JournaledRecords records(compiler.state().cache(), command.retune, inherited.journal);
  try {
    const Tuning tuning =
        tuner::tune_with(request, compiler, context, records, {inherited.stopwatch, inherited.tally.stamp().size + 1});
    progress.reset();
    report(command, request, tuning);
    return kDone;
  } catch (const tuner::DeviceLost&) {
    return std::nullopt;
  }
}

}  // namespace

int run(TuneCommand command) {
  if (command.json && command.chart == "-")
    throw Error(ErrorKind::usage, "--json and --svg - both want standard output");
  require_other_file(command.request, command.chart);
  for (const std::string& text : command.expectations) {
    if (after(text, "=").empty()) throw Error(ErrorKind::usage, concat("--expect is '", text, "'; write BUFFER=FILE"));
  }
  for (const double number :
       {command.max_seconds, command.launch_timeout, command.rtol.value_or(0), command.atol.value_or(0)}) {
    if (std::isnan(number) || number < 0)
      throw Error(ErrorKind::usage, "a time or a tolerance must be a number, and not negative");
  }
  if (command.problem.empty()) command.problem = default_problem(command);
  const TuneRequest request = read_tune_request(command);
  const tuner::Space space(request);
  const LaunchShape shape(command.launch, request.space);
  require_some_launch(space, shape);
  const Inheritance inherited;
  return run_with_restarts(space.size(), [&] { return tune_on_gpu(command, request, space, shape, inherited); });
}

}  // namespace whittle::cli
