#include "whittle/compiler.hpp"

#include "compiler/compiler_state.hpp"
#include "compiler/connect_to_server.hpp"
#include "compiler/inspection.hpp"
#include "compiler/worker_executor.hpp"
#include "headers/preprocessor.hpp"
#include "image/linker.hpp"
#include "support/cancellation.hpp"

namespace whittle {

using compiler::Executor;
using compiler::Job;

Compiler::State::State(const CompilerOptions& options)
    : check_interrupt_(options.check_interrupt),
      installation_(options.nvrtc),
      pipeline_(options.cache, compiler::Caller::library),
      in_process_(installation_, pipeline_.cache(), options.may_fork),
      pool_(pipeline_.cache(), options.workers, workers::Isolation::preferred) {
  if (const std::string address = setting(options.server, "WHITTLE_SERVER"); !address.empty())
    server_ = compiler::connect_to_server(address, options, installation_);
}

compiler::CompileResult Compiler::State::compile(const Request& request) {
  const std::array<Executor*, 2> executors{server_.get(), &in_process_};
  return pipeline_.compile(request, without_absent_server(executors), never_cancelled_);
}

std::future<Image> Compiler::State::compile_async(Request request, const Cancellation& cancellation) {
  auto task = std::make_shared<std::packaged_task<Image(workers::Pool::Slot&)>>(
      [this, request = std::move(request), cancellation](workers::Pool::Slot& slot) {
        throw_if_cancelled(cancellation, compiler::source_name_of(request));
        compiler::WorkerExecutor worker(installation_, slot);
        const std::array<Executor*, 3> executors{server_.get(), &worker, &in_process_};
        return pipeline_.compile(request, without_absent_server(executors), cancellation).image();
      });
  std::future<Image> result = task->get_future();
  pool_.submit([task](workers::Pool::Slot& slot) { (*task)(slot); });
  return result;
}

void Compiler::State::wait_for(const std::future<Image>& image, const Cancellation& cancellation) const {
  try {
    while (check_interrupt_ && image.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
      check_interrupt_();
  } catch (...) {
    cancellation.cancel();
    throw;
  }
  image.wait();
}

Digest Compiler::State::key_of(const Request& request) {
  return Job(compiler::with_source_text(request), server_ ? server_->installation() : installation()).key();
}

Compiler::Compiler() : Compiler(CompilerOptions()) {}

Compiler::Compiler(const CompilerOptions& options) : state_(std::make_shared<State>(options)) {}

Image Compiler::compile(const Request& request) const {
  if (!state_->is_interruptible()) return state_->compile(request).image();
  const Cancellation cancellation;
  std::future<Image> image = compile_async(request, cancellation);
  state_->wait_for(image, cancellation);
  return image.get();
}

std::future<Image> Compiler::compile_async(Request request, const Cancellation& cancellation) const {
  return state_->compile_async(std::move(request), cancellation);
}

std::vector<std::future<Image>> Compiler::compile_all(std::vector<Request> requests,
                                                      const Cancellation& cancellation) const {
  std::vector<std::future<Image>> results;
  results.reserve(requests.size());
  for (Request& request : requests) results.push_back(compile_async(std::move(request), cancellation));
  return results;
}

Image Compiler::link(const LinkRequest& request) const { return image::link(request, state_->installation()); }

Verification Compiler::verify(const Request& request) const { return state_->inspect(request, compiler::verify); }

std::string Compiler::trim(const Request& request) const { return state_->inspect(request, compiler::trim_source); }

std::vector<std::vector<Cause>> Compiler::why(const Request& request, const std::string& name) const {
  return state_->inspect(request, [&name](const Job& job, headers::CompileContext& context) {
    return compiler::explain(job, context, name);
  });
}

ToolkitInfo Compiler::toolkit() const {
  const toolkit::Installation& installation = state_->installation();
  const toolkit::Nvrtc& nvrtc = toolkit::Nvrtc::load(installation);
  const toolkit::NvrtcRelease& release = nvrtc.release();
  ToolkitInfo info{installation.library, installation.found_through, release.major,
                   release.minor,        installation.include_dirs,  release.architectures};
  try {
    headers::preprocess(nvrtc, {.source = "\n", .name = "probe.cu"});
    headers::unskippable_macros(nvrtc, {});
  } catch (const slice::Unsliceable& problem) {
    info.slicing_problem = problem.what();
  }
  return info;
}

std::string version() { return WHITTLE_VERSION; }

}  // namespace whittle
