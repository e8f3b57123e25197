#include "workers/worker_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "compile/embedded.hpp"
#include "support/companions.hpp"
#include "support/failure.hpp"
#include "support/text.hpp"
#include "workers/messages.hpp"

namespace whittle::workers {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kLongestStart(20);

std::string program_for(const WorkerOptions& options) {
  std::string program = options.program.empty() ? std::string(environment("WHITTLE_WORKER")) : options.program;
  if (program.empty()) program = find_companion("whittle-worker");
  if (program.empty())
    throw Error(ErrorKind::environment, "whittle-worker was not found; set WHITTLE_WORKER to its path");
  return program;
}

std::vector<char*> environment_without_secrets() {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view name = before(*variable, "=");
    if (name != "WHITTLE_TOKEN" && name != "WHITTLE_SHARED_CACHE") variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

}  // namespace

WorkerProcess::WorkerProcess(compile::Pipeline& pipeline, const WorkerOptions& options)
    : pipeline_(pipeline), options_(options) {
  const Greeting greeting{std::string(compile::build_identity()), pipeline.installation().as_found, pipeline.client()};
  const std::string program = program_for(options);
  spawn(program);
  const auto watch = [deadline = Clock::now() + kLongestStart] {
    if (Clock::now() > deadline) throw ChannelClosed();
  };
  std::string problem;
  try {
    channel_->send(Say::hello, encode(greeting), watch);
    const Message answer = channel_->receive(watch);
    if (answer.say == Say::hello) return;
    problem = body_of<Failure>(answer).message;
    stop();
  } catch (const ChannelClosed&) {
    problem = "it " + stop();
  }
  throw Error(ErrorKind::environment, concat("'", program, "' does not serve as a worker: ", problem));
}

void WorkerProcess::spawn(const std::string& program) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(ErrorKind::environment, "cannot start a worker: " + std::generic_category().message(errno));
  }
  channel_ = std::make_unique<Channel>(ends[0]);
  const Channel childs_end(ends[1]);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], kChannelDescriptor);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  // A group of its own, so that a signal from the terminal lets the parent finish what it has begun.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  std::string name = program;
  const std::array<char*, 2> arguments{name.data(), nullptr};
  const int failure = ::posix_spawn(&pid_, program.c_str(), &actions, &attributes, arguments.data(),
                                    environment_without_secrets().data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) return;
  pid_ = -1;
  throw Error(ErrorKind::environment,
              concat("cannot start '", program, "': ", std::generic_category().message(failure)));
}

std::string WorkerProcess::stop() {
  if (pid_ < 0) return {};
  int status = 0;
  // If the program has reaped it already, its number may be another process's by now.
  if (::waitpid(pid_, &status, WNOHANG) == 0) {
    ::kill(pid_, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
  }
  pid_ = -1;
  if (WIFSIGNALED(status))
    return concat("died of signal ", WTERMSIG(status), " (", ::sigdescr_np(WTERMSIG(status)), ")");
  return concat("exited with status ", WEXITSTATUS(status));
}

uint64_t WorkerProcess::resident_bytes() const {
  const std::optional<File> file = File::try_open(concat("/proc/", pid_, "/statm"), O_RDONLY);
  std::array<char, 128> text{};
  if (!file || ::read(file->descriptor(), text.data(), text.size() - 1) <= 0) return 0;
  return parse_number<uint64_t>(before(after(text.data(), " "), " ")).value_or(0) *
         static_cast<uint64_t>(::getpagesize());
}

bool WorkerProcess::is_fit() const {
  const uint64_t bytes = resident_bytes();  // A dying process loses its memory before it closes its files.
  return bytes != 0 && bytes <= options_.memory_bytes / 2;
}

/// Serves the worker's store until it has an outcome or a failure.
Message WorkerProcess::converse(const Channel::Watch& watch, IndexTurns& turns) {
  IndexTurns::Turn turn(turns);
  for (;;) {
    Message message = channel_->receive(watch);
    if (message.say == Say::done || message.say == Say::failure) return message;
    if (message.say == Say::turn) {
      channel_->send(Say::turn, encode(turn.take(body_of<Digest>(message), watch)), watch);
      continue;
    }
    if (message.say == Say::get) {
      const std::optional<cache::Entry> entry = pipeline_.cache().find_entry(body_of<Digest>(message));
      channel_->send(Say::entry, entry ? entry->bytes() : std::string_view(), watch);
      continue;
    }
    const std::optional<cache::Entry> entry = cache::Entry::parse(std::move(message.body));
    if (message.say != Say::put || !entry || entry->kind() == cache::EntryKind::image) throw ChannelClosed();
    pipeline_.cache().insert_entry(*entry);
    if (entry->kind() == cache::EntryKind::note) turn.end();  // The last part of an index.
  }
}

compile::Built WorkerProcess::build(Request request, const compile::Job& job, compile::Timeline& timeline,
                                    const Cancellation& cancellation, IndexTurns& turns) {
  std::error_code ignored;
  Task task{std::move(request), job.target_is_default, std::filesystem::current_path(ignored)};
  task.request.arch = job.target.name();
  const auto give_up = [&](ErrorKind kind, const std::string& why) {
    stop();
    throw Error(kind, concat("the compile of '", job.name(), "' ", why));
  };
  const auto watch = [&, begun = Clock::now()] {
    if (cancellation.is_cancelled()) give_up(ErrorKind::cancelled, "was cancelled");
    if (std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - begun) >= options_.deadline)
      give_up(ErrorKind::aborted, concat("was stopped at its deadline of ", options_.deadline.count(), " ms"));
    if (resident_bytes() > options_.memory_bytes)
      give_up(ErrorKind::aborted, concat("was stopped at its memory cap of ", options_.memory_bytes >> 20U, " MiB"));
  };
  const double start = timeline.now();
  try {
    channel_->send(Say::task, encode(task), watch);
    const Message answer = converse(watch, turns);
    if (answer.say == Say::failure) body_of<Failure>(answer).raise();
    auto outcome = body_of<Outcome>(answer);
    timeline.add_all(std::move(outcome.phases), start);
    outcome.built.site = Site::worker;
    return std::move(outcome.built);
  } catch (const ChannelClosed&) {
    throw Error(ErrorKind::aborted, concat("the worker that compiled '", job.name(), "' ", stop()));
  }
}

}  // namespace whittle::workers
