// This process compiles for a pool. It has no cache of its own: its parent looks images up, and keeps its entries.
// It is also where the launch queue is measured.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "compiler/in_process_executor.hpp"
#include "compiler/plan_runner.hpp"
#include "compiler/worker_protocol.hpp"
#include "confinement.hpp"
#include "parent_connection.hpp"
#include "runtime/queue_probe.hpp"
#include "support/failure.hpp"
#include "support/log.hpp"
#include "whittle/allocator.hpp"

namespace whittle::workers {
namespace {

using compiler::Caller;

constexpr uint64_t kMemoryCacheBytes = uint64_t{64} << 20U;

void prepare(const compiler::Handshake& handshake, toolkit::LazyInstallation& installation) {
  if (handshake.build != headers::build_identity())
    throw Error(ErrorKind::environment, "it is of another version of Whittle");
  if (handshake.caller != Caller::untrusted) return;
  toolkit::Nvrtc::load(installation.get());  // A confined worker could no longer open it.
  const std::vector<std::string>& folders = installation.get().include_dirs;
  if (!enter_landlock(folders))
    log_warning("this kernel has no Landlock, so only the worker's own checks confine a request");
  guard_files(folders);
}

compiler::WorkerResult compile(compiler::WorkerTask task, Caller caller, const std::shared_ptr<const SentFiles>& sent,
                               compiler::InProcessExecutor& executor, cache::SliceStore& slices) {
  const bool follows_parent = caller != Caller::untrusted && !task.working_folder.empty();
  if (follows_parent && ::chdir(task.working_folder.c_str()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot enter '" + task.working_folder + "'");
  Timeline timeline;
  compiler::Job job(std::move(task.request), executor.installation(), caller, sent);
  job.target_is_default = task.target_is_default;
  headers::CompileContext context = executor.make_context(timeline);
  context.slices = &slices;
  return {compiler::plan_and_compile(std::move(job), context), timeline.take()};
}

/// Returns what `work` returns as a message of this kind, or what it throws as a failure.
Message answer(MessageKind kind, const std::function<std::string()>& work) {
  try {
    return {kind, work()};
  } catch (const std::exception&) {
    return {MessageKind::failure, encode(Failure::from(std::current_exception()))};
  }
}

[[noreturn]] void serve(ParentConnection& parent) {
  const auto forward = [&parent](LogLevel level, std::string_view text) {
    parent.send(MessageKind::log, encode(LogRecord{level, std::string(text)}));
  };
  set_log_sink(forward, LogLevel::debug);  // The parent applies its own threshold.
  const auto handshake = body_of<compiler::Handshake>(parent.receive());
  toolkit::LazyInstallation installation(handshake.nvrtc);
  cache::Cache cache(kMemoryCacheBytes, std::make_unique<ParentStore>(parent));
  compiler::InProcessExecutor executor(installation, cache, handshake.caller != Caller::untrusted);
  ParentSliceStore slices(parent);
  const Message greeting = answer(MessageKind::handshake, [&] {
    prepare(handshake, installation);
    return std::string();
  });
  parent.send(greeting.kind, greeting.body);
  if (greeting.kind == MessageKind::failure) std::_Exit(1);
  for (;;) {
    auto task = body_of<compiler::WorkerTask>(parent.receive());
    std::shared_ptr<const SentFiles> sent;
    const Message result = answer(MessageKind::result, [&] {
      if (handshake.caller == Caller::untrusted) show_files(sent = std::make_shared<SentFiles>(std::move(task.sent)));
      return encode(compile(std::move(task), handshake.caller, sent, executor, slices));
    });
    if (sent) parent.send(MessageKind::sought, encode(sent->missing_paths()));
    parent.send(result.kind, result.body);
  }
}

/// After a failure it prints nothing, and the parent measures by itself.
int probe_queue(std::string_view device_name) {
  try {
    const std::string capacity = runtime::probe_for_parent(device_name);
    return std::fwrite(capacity.data(), 1, capacity.size(), stdout) == capacity.size() ? 0 : 1;
  } catch (const std::exception&) {
    return 1;
  }
}

}  // namespace
}  // namespace whittle::workers

int main(int argc, char** argv) {
  using namespace whittle::workers;  // NOLINT(google-build-using-namespace)
  // A parent that died before this has closed the channel, which ends the worker too.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  static_cast<void>(std::signal(SIGTTOU, SIG_IGN));  // Its group is not the terminal's, and NVRTC may print there.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  if (argc == 3 && argv[1] == whittle::runtime::kProbeCommand) return probe_queue(argv[2]);
  whittle::cli::tune_allocator();
  if (::isfdtype(kChannelDescriptor, S_IFSOCK) != 1) {
    static_cast<void>(std::fputs("whittle-worker is started by Whittle itself\n", stderr));
    return 2;
  }
  try {
    ParentConnection parent;
    serve(parent);
  } catch (const std::exception&) {
    std::_Exit(0);  // The parent has gone.
  }
}
