#include "whittle/compiler.hpp"

#include "compile/embedded.hpp"
#include "compile/inspection.hpp"
#include "compile/linker.hpp"
#include "compile/preprocessor.hpp"
#include "service/client.hpp"
#include "support/text.hpp"
#include "workers/pool.hpp"

namespace whittle {

using compile::Job;
using compile::Workshop;

class Compiler::State {
 public:
  explicit State(const CompilerOptions& options) : pipeline(options), pool(pipeline, options.workers) {
    if (const std::string server = setting(options.server, "WHITTLE_SERVER"); !server.empty())
      client = std::make_unique<service::Client>(server, options);
  }

  /// Calls `work(job, workshop)` with NVRTC loaded.
  template <class Work>
  auto with_job(const Request& request, const Work& work) {
    compile::Timeline timeline;
    Job job = pipeline.make_job(request);
    Workshop workshop = pipeline.open_workshop(job, timeline);
    return work(job, workshop);
  }

  compile::Pipeline pipeline;
  std::unique_ptr<service::Client> client;
  workers::Pool pool;  ///< Last, since its tasks use the others to the end.
};

Compiler::Compiler() : Compiler(CompilerOptions()) {}

Compiler::Compiler(const CompilerOptions& options) : state_(std::make_shared<State>(options)) {}

Image Compiler::compile(const Request& request) const {
  const auto locally = [&] { return state_->pipeline.compile(request); };
  return state_->client ? state_->client->compile(request, {}, locally) : locally();
}

std::future<Image> Compiler::compile_async(Request request, const Cancellation& cancellation) const {
  using Compile = workers::Pool::Compile;
  auto task = std::make_shared<std::packaged_task<Image(const Compile&)>>(
      [&client = state_->client, request = std::move(request), cancellation](const Compile& compile) {
        const auto locally = [&] { return compile(request, cancellation); };
        return client ? client->compile(request, cancellation, locally) : locally();
      });
  std::future<Image> result = task->get_future();
  state_->pool.submit([task](const Compile& compile) { (*task)(compile); });
  return result;
}

std::vector<std::future<Image>> Compiler::compile_all(std::vector<Request> requests,
                                                      const Cancellation& cancellation) const {
  std::vector<std::future<Image>> results;
  results.reserve(requests.size());
  for (Request& request : requests) results.push_back(compile_async(std::move(request), cancellation));
  return results;
}

Image Compiler::link(const LinkRequest& request) const {
  return compile::link(request, state_->pipeline.installation());
}

Verification Compiler::verify(const Request& request) const {
  return state_->with_job(request, [&](const Job& job, Workshop& workshop) {
    if (request.exact_header.empty()) return compile::verify(job, job, workshop);
    Request plain = request;
    plain.exact_header.clear();
    plain.header_mode = HeaderMode::stock;
    return compile::verify(job, state_->pipeline.make_job(plain), workshop);
  });
}

std::string Compiler::trim(const Request& request) const { return state_->with_job(request, compile::trim_source); }

std::vector<std::vector<Cause>> Compiler::why(const Request& request, const std::string& name) const {
  return state_->with_job(
      request, [&name](const Job& job, Workshop& workshop) { return compile::explain(job, workshop, name); });
}

ToolkitInfo Compiler::toolkit() const {
  const toolkit::Installation& installation = state_->pipeline.installation();
  const toolkit::Nvrtc& nvrtc = toolkit::Nvrtc::load(installation);
  ToolkitInfo info{installation.library, installation.found_through, nvrtc.major(),
                   nvrtc.minor(),        installation.include_dirs,  nvrtc.architectures()};
  try {
    compile::resident_lines(nvrtc, {});
    compile::resident_macros(nvrtc, {});
  } catch (const slice::Unsliceable& problem) {
    info.slicing_problem = problem.what();
  }
  return info;
}

std::string version() { return WHITTLE_VERSION; }

std::string minimal_header() { return std::string(compile::embedded_headers().at("intrinsics.h")); }

}  // namespace whittle
