#include "launcher.hpp"

#include <array>

#include "compiler/job.hpp"
#include "runtime/context_state.hpp"
#include "support/text.hpp"

namespace whittle::python {
namespace {

/// The array interface does not say which device an array is on, so the driver is asked.
std::optional<int> device_holding(const ArrayView& array) {
  if (array.device || !array.is_on_gpu || array.address == 0) return array.device;
  int device = -1;
  auto attribute = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
  void* result = &device;
  toolkit::Driver::get().cuPointerGetAttributes(1, &attribute, &result, array.address);
  return device < 0 ? std::nullopt : std::optional(device);
}

Dim3 read_extent(nb::handle object, std::string_view name) {
  std::array<int64_t, 3> extent{1, 1, 1};
  bool is_valid = true;
  if (nb::isinstance<nb::tuple>(object) || nb::isinstance<nb::list>(object)) {
    const size_t count = nb::len(object);
    is_valid = count >= 1 && count <= extent.size();
    for (size_t i = 0; is_valid && i < count; ++i) is_valid = nb::try_cast(object[i], extent.at(i));
  } else {
    is_valid = nb::try_cast(object, extent[0]);
  }
  if (is_valid && std::ranges::all_of(extent, [](int64_t value) { return std::in_range<unsigned>(value); }))
    return {extent[0], extent[1], extent[2]};
  throw Error(ErrorKind::usage,
              concat(name, " is ", nb::repr(object).c_str(), "; give one to three positive integers"));
}

/// Returns the one stream that the arrays' frameworks have current, or else the default stream.
CUstream current_stream_of(const Signature& signature, std::span<const Value> values) {
  std::optional<CUstream> found;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::optional<ArrayView>& array = values[i].array;
    if (!array || !array->stream) continue;
    if (found && found != array->stream)
      signature.refuse(i, "is of a framework whose current stream is not that of an earlier array; pass stream=");
    found = array->stream;
  }
  return found.value_or(nullptr);
}

}  // namespace

Source::Source(Request request) : request_(compiler::with_source_text(std::move(request))) {}

Image Source::image(const std::string& kernel) const {
  Request request = request_;
  request.kernels = {kernel};
  return shared_compiler().compile(request);
}

const Program& Source::program() {
  const std::lock_guard lock(mutex_);
  if (!program_) program_.emplace(request_, shared_compiler());
  return *program_;
}

int device_of(std::span<const Value> values, std::optional<int> device) {
  for (size_t i = 0; !device && i < values.size(); ++i) {
    if (const std::optional<ArrayView>& array = values[i].array) device = device_holding(*array);
  }
  return device ? *device : Context::current().device();
}

void require_device(const Signature& signature, std::span<const Value> values, int device) {
  for (size_t i = 0; i < values.size(); ++i) {
    const std::optional<ArrayView>& array = values[i].array;
    if (const int own = array ? device_holding(*array).value_or(device) : device; own != device)
      signature.refuse(i, concat("gets an array on GPU ", own, ", and the launch is on GPU ", device));
  }
}

const Context& context_of(int device) {
  static std::map<int, Context> contexts;
  const auto known = contexts.find(device);
  return known != contexts.end() ? known->second : contexts.emplace(device, Context::primary(device)).first->second;
}

Stream borrow_stream(const Context& context, CUstream handle, Tracking tracking) {
  const runtime::CurrentContext current(context);
  return Stream::borrow(handle, tracking);
}

LaunchConfig read_config(nb::handle grid, nb::handle block, size_t shared_bytes, nb::handle cluster, bool cooperative,
                         bool overlaps_previous) {
  return {read_extent(grid, "grid"),
          read_extent(block, "block"),
          shared_bytes,
          cluster.is_none() ? Dim3(0) : read_extent(cluster, "cluster"),
          cooperative,
          overlaps_previous};
}

Signature signature_in(const Image& image) { return {image.kernels().at(0).name, image.kernels().at(0).parameters}; }

const Stream& Launcher::Loaded::borrow(CUstream handle) {
  if (last_stream && last_stream->handle() == handle) return *last_stream;
  return last_stream.emplace(borrow_stream(kernel.context(), handle, Tracking::off));
}

Launcher::Loaded& Launcher::on(int device) {
  if (const auto known = loaded_.find(device); known != loaded_.end()) return known->second;
  const Context& context = context_of(device);
  const Kernel kernel = [&] {
    const WithoutGil unlocked;
    const runtime::RelaxedCapture relaxed(context.state().driver);  // The first launch may be inside a capture.
    return source_->program().kernel(name_, context);
  }();
  const Signature signature(name_, kernel.parameters().value_or(std::vector<Parameter>()));
  return loaded_.emplace(device, Loaded{kernel, signature}).first->second;
}

Signature Launcher::signature() const {
  const WithoutGil unlocked;
  return signature_in(source_->image(name_));
}

void Launcher::launch(nb::handle arguments, const LaunchConfig& config, nb::handle stream, std::optional<int> device,
                      bool allows_strides) {
  const Stream* const tracked =
      !stream.is_none() && nb::isinstance<Stream>(stream) ? nb::cast<const Stream*>(stream) : nullptr;
  std::optional<CUstream> handle;
  if (tracked != nullptr) {
    handle = tracked->handle();
    if (!device) device = tracked->context().device();
  } else if (!stream.is_none()) {
    const auto number = nb::cast<uintptr_t>(python_function("whittle._interop", "stream_handle")(stream));
    handle = reinterpret_cast<CUstream>(number);  // NOLINT(performance-no-int-to-ptr)
  }
  const std::vector<Value> values = read_values(arguments, handle);
  const int ordinal = device_of(values, device);
  Loaded& loaded = on(ordinal);
  const Signature& signature = loaded.signature;
  const PackedArguments packed = signature.pack(values, allows_strides);
  require_device(signature, values, ordinal);
  CUstream chosen = handle ? *handle : current_stream_of(signature, values);
  const Stream target = tracked != nullptr ? *tracked : loaded.borrow(chosen);
  const WithoutGil unlocked;  // The launch blocks while the stream's queue is full.
  target.launch(loaded.kernel, config, packed.for_launch());
}

}  // namespace whittle::python
