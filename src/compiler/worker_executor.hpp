#pragma once

#include "compiler/executor.hpp"
#include "workers/pool.hpp"

namespace whittle::compiler {

/// Compiles in the worker process that belongs to one thread of a pool. It is unavailable if no worker can start.
class WorkerExecutor final : public Executor {
 public:
  /// The arguments must outlive this object.
  WorkerExecutor(toolkit::LazyInstallation& installation, workers::Pool::Slot& slot)
      : installation_(installation), slot_(slot) {}

  const toolkit::Installation& installation() override { return installation_.get(); }
  std::optional<Compiled> compile(const Job& job, Timeline& timeline, const Cancellation& cancellation) override;

 private:
  toolkit::LazyInstallation& installation_;
  workers::Pool::Slot& slot_;
};

}  // namespace whittle::compiler
