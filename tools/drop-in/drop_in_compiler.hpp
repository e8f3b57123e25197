#pragma once

#include "compiler/in_process_executor.hpp"
#include "compiler/pipeline.hpp"

namespace whittle::drop_in {

/// Whittle's pipeline, set up to give what one libnvrtc would. Any thread may use it.
class DropInCompiler {
 public:
  explicit DropInCompiler(std::string library) : installation_(std::move(library), toolkit::BundledHeaders::unused) {}

  const toolkit::Nvrtc& nvrtc() { return toolkit::Nvrtc::load(installation_.get()); }
  Image compile(const Request& request) {
    return pipeline_.compile(request, std::array<compiler::Executor*, 1>{&executor_}, {}).image();
  }

 private:
  toolkit::LazyInstallation installation_;
  compiler::Pipeline pipeline_{{}, compiler::Caller::drop_in};
  compiler::InProcessExecutor executor_{installation_, pipeline_.cache(), false};
};

}  // namespace whittle::drop_in
