#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <thread>

#include "bindings.hpp"
#include "launcher.hpp"
#include "runtime/context_state.hpp"
#include "support/stopwatch.hpp"
#include "whittle/module.hpp"

namespace whittle::python {
namespace {

using namespace nb::literals;  // NOLINT(google-build-using-namespace)

uintptr_t as_number(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

const Context& context_or_current(std::optional<int> device) { return context_of(device_of({}, device)); }

/// Waits in short steps, between which Ctrl-C is seen.
bool wait_below(const Stream& stream, uint64_t depth, std::optional<double> timeout) {
  const WithoutGil unlocked;
  for (const Stopwatch stopwatch; !stream.wait_below(depth, std::chrono::milliseconds(timeout == 0.0 ? 0 : 5));
       check_signals()) {
    if (timeout && stopwatch.seconds() >= *timeout) return false;
  }
  return true;
}

/// The driver is asked, since the stream's own count leaves out what others have submitted to it.
void synchronize(const Stream& stream) {
  const WithoutGil unlocked;
  const auto is_busy = [&stream] {
    return runtime::CurrentContext(stream.context())->cuStreamQuery.attempt(stream.handle()) == CUDA_ERROR_NOT_READY;
  };
  using std::chrono::microseconds;
  for (microseconds pause(5); is_busy(); pause = std::min(2 * pause, microseconds(200))) {
    std::this_thread::sleep_for(pause);
    check_signals();
  }
  stream.synchronize();
}

void bind_stream(nb::module_& module) {
  nb::class_<Stream>(module, "Stream")
      .def(
          "__init__",
          [](Stream* self, std::optional<uintptr_t> handle, std::optional<int> device, bool is_exact) {
            const Context& context = context_or_current(device);
            const Tracking tracking = is_exact ? Tracking::exact : Tracking::sampled;
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            new (self) Stream(handle ? borrow_stream(context, reinterpret_cast<CUstream>(*handle), tracking)
                                     : Stream(context, {.tracking = tracking}));
          },
          "handle"_a.none(), "device"_a.none(), "is_exact"_a)
      .def("_handle", [](const Stream& stream) { return as_number(stream.handle()); })
      .def("_queue",
           [](const Stream& stream) {
             const QueueState q = (WithoutGil(), stream.queue());
             return std::tuple(q.submitted, q.completed, q.pending, q.capacity, q.free);
           })
      .def("_wait_below", &wait_below, "depth"_a, "timeout"_a.none())
      .def("_synchronize", &synchronize);
}

void bind_launcher(nb::module_& module) {
  nb::class_<Launcher>(module, "Launcher")
      .def(nb::init<std::shared_ptr<Source>, std::string>())
      .def(
          "__call__",
          [](Launcher& launcher, const nb::args& arguments, nb::handle grid, nb::handle block, size_t shared_bytes,
             nb::handle cluster, bool cooperative, bool overlaps_previous, nb::handle stream, std::optional<int> device,
             bool strided) {
            launcher.launch(arguments, read_config(grid, block, shared_bytes, cluster, cooperative, overlaps_previous),
                            stream, device, strided);
          },
          "args"_a, "grid"_a, "block"_a, "shared_bytes"_a = 0, "cluster"_a = nb::none(), "cooperative"_a = false,
          "overlaps_previous"_a = false, "stream"_a = nb::none(), "device"_a = nb::none(), "strided"_a = false,
          "Checks the arguments against the kernel's signature and launches it, without waiting for it.")
      .def("_pack",
           [](const Launcher& launcher, const nb::tuple& arguments, bool strided) {
             nb::list values;
             for (const std::string& bytes :
                  launcher.signature().pack(read_values(arguments, std::nullopt), strided).values)
               values.append(nb::bytes(bytes.data(), bytes.size()));
             return values;
           })
      .def(
          "_handles",
          [](Launcher& launcher, std::optional<int> device) {
            const Kernel& kernel = launcher.on(device_of({}, device)).kernel;
            return std::tuple(as_number(kernel.handle()), as_number(kernel.module().handle()),
                              as_number(kernel.context().handle()));
          },
          "device"_a.none());
}

}  // namespace

void bind_launching(nb::module_& module) {
  bind_stream(module);
  bind_launcher(module);
  nb::class_<LaunchConfig>(module, "LaunchConfig")
      .def(nb::new_(&read_config), "grid"_a, "block"_a, "shared_bytes"_a = 0, "cluster"_a = nb::none(),
           "cooperative"_a = false, "overlaps_previous"_a = false);
  nb::class_<ReadOnly>(module, "ReadOnly").def(nb::init<nb::object>());
  nb::class_<Placeholder>(module, "Placeholder")
      .def("__init__", [](Placeholder* self, std::string_view dtype, bool is_output, size_t bytes_to_zero) {
        new (self) Placeholder{Dtype::from_name(dtype), is_output, bytes_to_zero};
      });
  module.def(
      "variable",
      [](Source& source, const std::string& name, std::optional<int> device) {
        const Context& context = context_or_current(device);
        const DeviceMemory memory = (WithoutGil(), source.program().global(name, context));
        return std::pair(memory.handle(), memory.size());
      },
      "source"_a, "name"_a, "device"_a.none());
}

}  // namespace whittle::python
