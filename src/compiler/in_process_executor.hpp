#pragma once

#include "compiler/executor.hpp"
#include "headers/compile_context.hpp"

namespace whittle::compiler {

/// Compiles on the calling thread. It is always available, and a compile cannot be interrupted. Any thread may use it.
class InProcessExecutor final : public Executor {
 public:
  /// The header indexes are kept in `cache`. The first two arguments must outlive this object.
  InProcessExecutor(toolkit::LazyInstallation& installation, cache::Cache& cache, bool may_fork)
      : installation_(installation), cache_(cache), may_fork_(may_fork) {}

  const toolkit::Installation& installation() override { return installation_.get(); }
  std::optional<Compiled> compile(const Job& job, Timeline& timeline, const Cancellation& cancellation) override;

  headers::CompileContext make_context(Timeline& timeline) { return {installation(), cache_, timeline, {}, may_fork_}; }

 private:
  toolkit::LazyInstallation& installation_;
  cache::Cache& cache_;
  const bool may_fork_;
};

}  // namespace whittle::compiler
