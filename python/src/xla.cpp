#include <cstring>
#include <deque>
#include <unordered_map>

#include "bindings.hpp"
#include "launcher.hpp"
#include "runtime/launch_hash.hpp"
#include "support/archive.hpp"
#include "support/digest.hpp"
#include "xla_ffi.hpp"

namespace whittle::python {
namespace {

/// A launch that was checked while JAX traced, and lacks only its arrays' addresses.
struct TracedLaunch {
  struct Gap {
    size_t parameter;
    Placeholder array;
  };

  std::shared_ptr<Source> source;
  std::string kernel;
  LaunchConfig config;
  PackedArguments packed;
  std::vector<Gap> gaps{};
};

/// XLA does not say when it drops a program, so a launch stays until the process ends. Equal ones are kept once.
class TracedLaunches {
 public:
  static TracedLaunches& get() {
    static auto* const launches = new TracedLaunches;
    return *launches;
  }

  size_t add(TracedLaunch launch) {
    Hasher hasher;
    hasher.add(reinterpret_cast<uintptr_t>(launch.source.get())).add(launch.kernel).add_all(launch.packed.values);
    runtime::add_config(hasher, launch.config);
    for (const auto& [parameter, array] : launch.gaps)
      hasher.add(parameter).add(encode(array.is_output)).add(array.bytes_to_zero);
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = numbers_.emplace(hasher.finish(), launches_.size());
    if (is_new) launches_.push_back(std::move(launch));
    return known->second;
  }

  const TracedLaunch& at(size_t number) {
    const std::lock_guard lock(mutex_);
    return launches_.at(number);
  }

 private:
  std::mutex mutex_;
  std::deque<TracedLaunch> launches_;
  std::unordered_map<Digest, size_t, DigestHash> numbers_;
};

size_t trace_launch(const Launcher& launcher, const nb::tuple& arguments, const LaunchConfig& config) {
  const std::vector<Value> values = read_values(arguments, std::nullopt);
  const Signature signature = launcher.signature();
  TracedLaunch launch{launcher.source(), launcher.name(), config, signature.pack(values, false)};
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i].array) continue;
    if (!nb::isinstance<Placeholder>(values[i].object)) signature.refuse(i, "gets an array that is not JAX's");
    launch.gaps.push_back({i, nb::cast<Placeholder>(values[i].object)});
  }
  return TracedLaunches::get().add(std::move(launch));
}

void run_traced(const xla::CallFrame& frame, CUstream handle) {
  const TracedLaunch& launch =
      TracedLaunches::get().at(*static_cast<const uint64_t*>(frame.attributes.values[0]->value));
  const Stream stream = Stream::borrow(handle, Tracking::off);
  PackedArguments packed = launch.packed;
  int64_t inputs = 0;
  int64_t outputs = 0;
  for (const auto& [parameter, array] : launch.gaps) {
    const xla::Buffers& buffers = array.is_output ? frame.outputs : frame.inputs;
    const int64_t index = array.is_output ? outputs++ : inputs++;
    if (index >= buffers.size) throw Error(ErrorKind::usage, "this program was traced in another process");
    const auto address = reinterpret_cast<CUdeviceptr>(buffers.buffers[index]->data);
    std::memcpy(packed.values[parameter].data(), &address, sizeof address);
    stream.fill(DeviceMemory::borrow(stream.context(), address, array.bytes_to_zero), 0);
  }
  stream.launch(launch.source->program().kernel(launch.kernel, stream.context()), launch.config, packed.for_launch());
}

void* handle_call(xla::CallFrame* frame) noexcept {
  if (xla::Extension* const extension = frame->header.extension;
      extension != nullptr && extension->type == xla::kMetadataExtension) {
    xla::Metadata& metadata = *reinterpret_cast<xla::MetadataExtension*>(extension)->metadata;
    metadata.version = {{sizeof(xla::Version)}, 0, 1};
    metadata.traits = 0;
    return nullptr;
  }
  xla::StreamArguments stream{{sizeof stream}, frame->context, nullptr};
  if (void* const error = frame->api->get_stream(&stream)) return error;
  try {
    run_traced(*frame, static_cast<CUstream>(stream.stream));
    return nullptr;
  } catch (const std::exception& error) {
    xla::ErrorArguments arguments{{sizeof arguments}, error.what(), xla::kInternalError};
    return frame->api->create_error(&arguments);
  }
}

}  // namespace

void bind_xla(nb::module_& module) {
  module.def("trace_launch", &trace_launch);
  module.attr("xla_handler") = nb::capsule(reinterpret_cast<void*>(&handle_call));
}

}  // namespace whittle::python
