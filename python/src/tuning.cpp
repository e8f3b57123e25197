#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "launcher.hpp"
#include "runtime/context_state.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "tune/space.hpp"

namespace whittle::python {
namespace {

/// The outputs are known from the first variant that compiles.
Signature first_signature(const tuner::Space& space, const Request& common) {
  const WithoutGil unlocked;
  std::exception_ptr first_failure;
  for (size_t i = 0; i < space.size(); ++i) {
    try {
      return signature_in(shared_compiler().compile(space.request_for(common, space.at(i))));
    } catch (const CompileError&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

Compare comparison_for(const Dtype& dtype) {
  if (dtype.code == Dtype::kBfloat) return Compare::bf16;
  if (dtype.code != Dtype::kFloat && dtype.code != Dtype::kComplex) return Compare::exact;
  const size_t bits = dtype.code == Dtype::kComplex ? dtype.bits / 2 : dtype.bits;
  if (bits == 16) return Compare::f16;
  return bits == 32 ? Compare::f32 : Compare::f64;
}

/// Takes each output's name out of `settings.expect` and `settings.workspaces`, and refuses any that is left.
std::vector<TuneOutput> outputs_of(const Signature& signature, std::span<const Value> values, nb::handle settings,
                                   const Context& context) {
  auto expect = nb::borrow<nb::dict>(settings.attr("expect").attr("copy")());
  auto workspaces = nb::cast<std::vector<std::string>>(settings.attr("workspaces"));
  std::vector<TuneOutput> outputs;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::optional<ArrayView>& array = values[i].array;
    if (!array || !signature.may_write(i)) continue;
    TuneOutput output{
        .memory = DeviceMemory::borrow(context, array->address, array->bytes),
        .compare = std::erase(workspaces, signature.label(i)) != 0 ? Compare::none : comparison_for(array->dtype),
        .name = signature.label(i)};
    if (output.compare != Compare::exact && output.compare != Compare::none) {
      output.rtol = nb::cast<std::optional<double>>(settings.attr("rtol"));
      output.atol = nb::cast<std::optional<double>>(settings.attr("atol"));
    }
    if (const nb::object given = expect.attr("pop")(output.name, nb::none()); !given.is_none()) {
      const std::optional<ArrayView> wanted = read_values(nb::make_tuple(given), std::nullopt)[0].array;
      if (!wanted || !wanted->is_on_gpu || !wanted->is_contiguous || wanted->dtype != array->dtype)
        signature.refuse(i, concat("must be expected as a contiguous array of ", array->dtype.name(), " on the GPU"));
      output.expected = DeviceMemory::borrow(context, wanted->address, wanted->bytes);
    }
    outputs.push_back(std::move(output));
  }
  for (const auto& [name, unused] : expect) workspaces.emplace_back(nb::str(name).c_str());
  if (!workspaces.empty())
    throw Error(ErrorKind::usage,
                concat("the kernel has no parameter '", workspaces[0], "' that points to an array which it writes"));
  return outputs;
}

std::string describe_arguments(std::span<const Value> values, const PackedArguments& packed) {
  Hasher hasher;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::optional<ArrayView>& array = values[i].array;
    hasher.add(array ? concat(array->dtype.name(), " ", array->bytes) : packed.values[i]);
  }
  return hasher.finish().hex();
}

TuneRequest read_search(const Source& source, nb::handle settings) {
  TuneRequest request{.request = source.request(),
                      .problem = nb::cast<std::string>(settings.attr("problem")),
                      .max_variants = nb::cast<size_t>(settings.attr("max_variants")),
                      .max_time = as_milliseconds(nb::cast<double>(settings.attr("max_seconds"))),
                      .launch_timeout = as_milliseconds(nb::cast<double>(settings.attr("launch_timeout"))),
                      .flush_l2 = nb::cast<bool>(settings.attr("flush_l2")),
                      .retune = nb::cast<bool>(settings.attr("retune"))};
  for (const nb::handle sweep : settings.attr("sweeps")) {
    const auto [name, texts, is_for_launch_only] =
        nb::cast<std::tuple<std::string, std::vector<std::string>, bool>>(sweep);
    request.space.push_back({name, {texts.begin(), texts.end()}, is_for_launch_only});
  }
  request.constraint = [settings](const Variant& variant) {
    const WithGil gil;
    return nb::cast<bool>(settings.attr("admits")(variant.index()));
  };
  request.progress = [settings](const Trial& /*trial*/, size_t done, size_t total) {
    check_signals();
    const WithGil gil;
    settings.attr("show_progress")(done, total);
  };
  return request;
}

/// `settings` is a whittle._tuning.Search. Variants cross as their indices.
nb::tuple tune_source(const Source& source, const nb::tuple& arguments, nb::handle settings) {
  TuneRequest request = read_search(source, settings);
  const tuner::Space space(request);
  const std::vector<Value> values = read_values(arguments, std::nullopt);
  const int device = device_of(values, std::nullopt);
  const Context& context = context_of(device);
  const Signature first = first_signature(space, runtime::for_context(request.request, context));
  const PackedArguments packed = first.pack(values, false);
  require_device(first, values, device);
  if (!nb::cast<bool>(settings.attr("has_own_problem"))) request.problem += describe_arguments(values, packed);
  request.outputs = outputs_of(first, values, settings, context);
  request.launch = [&](const Stream& stream, const Kernel& kernel, const Variant& variant) {
    const WithGil gil;
    const Signature own(kernel.name(), kernel.parameters().value_or(std::vector<Parameter>()));
    stream.launch(kernel, nb::cast<LaunchConfig>(settings.attr("config")(variant.index())),
                  own.pack(values, false).for_launch());
  };
  const Tuning tuning = (WithoutGil(), tune(request, shared_compiler(), context));

  nb::list trials;
  for (const Trial& trial : tuning.trials)
    trials.append(
        nb::make_tuple(trial.variant.index(), to_str(to_string(trial.outcome)), trial.seconds, to_str(trial.reason)));
  const Request winner = space.request_for(request.request, tuning.winner);
  return nb::make_tuple(tuning.winner.index(), tuning.seconds, tuning.was_stored, trials, winner.kernels.at(0),
                        winner.defines);
}

}  // namespace

void bind_tuning(nb::module_& module) { module.def("tune", &tune_source); }

}  // namespace whittle::python
