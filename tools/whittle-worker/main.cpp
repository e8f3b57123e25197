// The process that builds for a pool. It has no cache of its own: its parent looks results up, and keeps its indexes.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "compile/embedded.hpp"
#include "confinement.hpp"
#include "support/failure.hpp"
#include "support/log.hpp"
#include "whittle/allocator.hpp"
#include "workers/messages.hpp"

namespace whittle::workers {
namespace {

class ParentStore final : public cache::Store {
 public:
  explicit ParentStore(const Channel& channel) : channel_(channel) {}

  std::optional<cache::Entry> get(const Digest& key) override {
    const std::lock_guard lock(mutex_);
    channel_.send(Say::get, encode(key));
    return cache::Entry::parse(channel_.receive().body);
  }
  void put(const cache::Entry& entry) override {
    const std::lock_guard lock(mutex_);
    channel_.send(Say::put, entry.bytes());
  }
  bool await_index(const Digest& key) override {
    const std::lock_guard lock(mutex_);
    channel_.send(Say::turn, encode(key));
    return !body_of<bool>(channel_.receive());
  }
  CacheOutcome outcome() const override { return CacheOutcome::disk; }

 private:
  const Channel& channel_;
  std::mutex mutex_;  // An index is stored from a second thread.
};

void prepare(const Greeting& greeting, compile::Pipeline& pipeline) {
  if (greeting.build != compile::build_identity())
    throw Error(ErrorKind::environment, "it is of another version of Whittle");
  toolkit::Nvrtc::load(pipeline.installation());
  if (greeting.client != compile::Client::untrusted) return;
  const std::vector<std::string>& folders = pipeline.installation().include_dirs;
  if (!enter_landlock(folders))
    log_warning("this kernel has no Landlock, so only the worker's own checks confine a request");
  guard_files(folders);
}

Outcome build(const Task& task, compile::Pipeline& pipeline) {
  if (pipeline.client() == compile::Client::trusted && !task.working_folder.empty() &&
      ::chdir(task.working_folder.c_str()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot enter '" + task.working_folder + "'");
  }
  compile::Timeline timeline;
  compile::Job job = pipeline.make_job(task.request, task.request.source);
  job.target_is_default = task.target_is_default;
  compile::Built built = pipeline.build_here(std::move(job), timeline);
  return {std::move(built), timeline.take()};
}

[[noreturn]] void serve(const Channel& channel) {
  const auto answer = [&channel](Say say, const auto& work) {
    Message message{say, {}};
    try {
      message.body = work();
    } catch (const std::exception&) {
      message = {Say::failure, encode(Failure::from(std::current_exception()))};
    }
    channel.send(message.say, message.body);
    return message.say == say;
  };
  const auto greeting = body_of<Greeting>(channel.receive());
  compile::Pipeline pipeline(greeting.nvrtc, std::make_unique<ParentStore>(channel), greeting.client);
  const bool is_ready = answer(Say::hello, [&] {
    prepare(greeting, pipeline);
    return std::string();
  });
  if (!is_ready) std::_Exit(1);
  for (;;) {
    const auto task = body_of<Task>(channel.receive());
    answer(Say::done, [&] { return encode(build(task, pipeline)); });
  }
}

}  // namespace
}  // namespace whittle::workers

int main() {
  using namespace whittle::workers;  // NOLINT(google-build-using-namespace)
  // A parent that died before this has closed the channel, which ends the worker too.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::closefrom(kChannelDescriptor + 1);
  static_cast<void>(std::signal(SIGTTOU, SIG_IGN));  // Its group is not the terminal's, and it may log there.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  whittle::cli::tune_allocator();
  if (::isfdtype(kChannelDescriptor, S_IFSOCK) != 1) {
    static_cast<void>(std::fputs("whittle-worker is started by Whittle itself\n", stderr));
    return 2;
  }
  try {
    serve(Channel(kChannelDescriptor));
  } catch (const std::exception&) {
    std::_Exit(0);  // The parent has gone.
  }
}
