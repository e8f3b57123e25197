#include "tune/gpu_bench.hpp"

#include <algorithm>

#include "runtime/capture.hpp"
#include "runtime/launch_hash.hpp"
#include "runtime/loading.hpp"
#include "runtime/main_kernel.hpp"
#include "support/archive.hpp"
#include "support/text.hpp"
#include "tune/output_checker.hpp"

namespace whittle::tuner {
namespace {

size_t flush_bytes(const TuneRequest& request, const Context& context) {
  return request.flush_l2 ? 2 * static_cast<size_t>(context.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)) : 0;
}

class GpuBench final : public TestBench {
 public:
  GpuBench(const TuneRequest& request, const Compiler& compiler, const Context& context)
      : request_(request),
        compiler_(compiler),
        stream_(context, {.non_blocking = true}),
        start_(context),
        end_(context),
        flushed_(context, flush_bytes(request, context)),
        checker_(request, compiler, stream_) {}

  ~GpuBench() override {
    try {
      if (stream_.context().state().is_stalled()) return;
      checker_.restore();
      stream_.synchronize();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): after a fault, the memory is gone
    }
  }

  std::unique_ptr<Contender> prepare(const Request& request, const Image& image, const Variant& variant) override;
  bool needs_reference() const override { return checker_.needs_reference(); }
  void adopt_reference() override { checker_.adopt_reference(); }

  Graph capture_launch(const Kernel& kernel, const Variant& variant) const {
    return stream_.capture([&] { request_.launch(stream_, kernel, variant); });
  }

  /// The events are part of the graph, so the time leaves out the host, whose processors the workers keep busy.
  Graph capture_trial(const Kernel& kernel, const Variant& variant) {
    checker_.load_kernels();
    const auto record = [this](const Event& event) {
      driver().cuEventRecordWithFlags(event.handle(), stream_.handle(), CU_EVENT_RECORD_EXTERNAL);
    };
    return stream_.capture([&] {
      checker_.restore();
      stream_.fill(flushed_, 0);
      record(start_);
      request_.launch(stream_, kernel, variant);
      record(end_);
      checker_.compare();
    });
  }

  Sample run(const Graph& trial) const {
    bool has_ended = false;
    try {
      stream_.launch(trial);
      has_ended = stream_.wait_below(1, request_.launch_timeout);
    } catch (const Error& error) {
      const CUresult status = runtime::CurrentContext(stream_.context())->cuStreamQuery.attempt(stream_.handle());
      if (status == CUDA_SUCCESS || status == CUDA_ERROR_NOT_READY) throw;
      throw DeviceLost(ErrorKind::driver, "it failed on the device with " + driver().describe(status), error.call(),
                       status);
    }
    if (!has_ended) give_up();
    return {end_.seconds_since(start_), checker_.mismatch()};
  }

 private:
  const toolkit::Driver& driver() const { return stream_.context().state().driver; }

  /// Nothing but the end of the process stops a kernel.
  [[noreturn]] void give_up() const {
    const runtime::CurrentContext current(stream_.context());
    CUevent overdue = nullptr;
    current->cuEventCreate(&overdue, CU_EVENT_DISABLE_TIMING);
    current->cuEventRecord(overdue, stream_.handle());
    stream_.context().state().overdue_event = overdue;
    throw DeviceLost(ErrorKind::aborted, concat("it was still running after ", request_.launch_timeout.count(), " ms"));
  }

  const TuneRequest& request_;
  const Compiler& compiler_;
  Stream stream_;
  Event start_;
  Event end_;
  DeviceMemory flushed_;
  OutputChecker checker_;
};

class GpuContender final : public Contender {
 public:
  GpuContender(GpuBench& bench, const Image& image, Kernel kernel, Variant variant)
      : bench_(bench), kernel_(std::move(kernel)), variant_(std::move(variant)) {
    const Graph graph = bench.capture_launch(kernel_, variant_);
    if (graph.node_count() == 0) throw Error(ErrorKind::usage, "the launch function submitted nothing to its stream");
    Hasher shapes;
    Hasher identity;
    for (const runtime::CapturedLaunch& launch : graph.state().launches) {
      runtime::add_config(shapes, launch.config);
      // The image's own kernels go by their place in it, since template arguments change their symbols.
      const auto own = std::ranges::find(image.kernels(), launch.kernel.symbol(), &KernelInfo::symbol);
      const bool is_own = own != image.kernels().end() && launch.kernel.module().handle() == kernel_.module().handle();
      identity.add(is_own ? encode(own - image.kernels().begin())
                          : concat(reinterpret_cast<uintptr_t>(launch.kernel.handle())));
      identity.add_all(launch.arguments);
    }
    shapes_ = shapes.finish();
    if (graph.node_count() == graph.launch_count()) identity_ = identity.add(shapes_).finish();
  }

  Digest launch_shapes() const override { return shapes_; }
  std::optional<Digest> launch_identity() const override { return identity_; }

  Sample run() override {
    if (!trial_) trial_ = bench_.capture_trial(kernel_, variant_);
    return bench_.run(*trial_);
  }

 private:
  GpuBench& bench_;
  Kernel kernel_;
  Variant variant_;
  Digest shapes_;
  std::optional<Digest> identity_;
  std::optional<Graph> trial_;
};

std::unique_ptr<Contender> GpuBench::prepare(const Request& request, const Image& image, const Variant& variant) {
  // A trial must not change the variables of a module that the program uses.
  const Image linked = runtime::loadable(compiler_, request, image);
  const Module module(runtime::load_privately(stream_.context(), linked, linked.code(), {}));
  return std::make_unique<GpuContender>(*this, image, module.kernel(kernel_to_tune(request, image)), variant);
}

}  // namespace

std::unique_ptr<TestBench> gpu_bench(const TuneRequest& request, const Compiler& compiler, const Context& context) {
  return std::make_unique<GpuBench>(request, compiler, context);
}

std::string kernel_to_tune(const Request& request, const Image& image) {
  return request.kernels.empty() ? runtime::only_kernel(image) : request.kernels[0];
}

}  // namespace whittle::tuner
