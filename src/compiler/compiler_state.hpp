#pragma once

#include "compiler/in_process_executor.hpp"
#include "compiler/pipeline.hpp"
#include "whittle/compiler.hpp"
#include "workers/pool.hpp"

namespace whittle {

/// Owns the pipeline and the executors, and chooses among those for each kind of call.
class Compiler::State {
 public:
  explicit State(const CompilerOptions& options);

  compiler::CompileResult compile(const Request& request);
  std::future<Image> compile_async(Request request, const Cancellation& cancellation);
  /// Waits for a result of compile_async, while it heeds CompilerOptions::check_interrupt.
  void wait_for(const std::future<Image>& image, const Cancellation& cancellation) const;
  bool is_interruptible() const { return check_interrupt_ != nullptr; }
  /// Returns Job::key, which is the same on every machine that has the same toolkit.
  Digest key_of(const Request& request);

  /// Calls `work(job, context)` in this process, with NVRTC loaded.
  template <class Work>
  auto inspect(const Request& request, const Work& work) {
    Timeline timeline;
    compiler::Job job(compiler::with_source_text(request), installation());
    headers::CompileContext context = in_process_.make_context(timeline);
    job.fit_to(context.nvrtc().release());
    return work(job, context);
  }

  const toolkit::Installation& installation() { return installation_.get(); }
  cache::Cache& cache() { return pipeline_.cache(); }

 private:
  compiler::Executors without_absent_server(compiler::Executors executors) const {
    return server_ ? executors : executors.subspan(1);
  }

  const Cancellation never_cancelled_;
  const std::function<void()> check_interrupt_;
  toolkit::LazyInstallation installation_;
  compiler::Pipeline pipeline_;
  compiler::InProcessExecutor in_process_;
  std::unique_ptr<compiler::Executor> server_;
  workers::Pool pool_;  ///< The pool comes last, because its destructor finishes tasks that use the other members.
};

}  // namespace whittle
