#include "workers/worker_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "support/cancellation.hpp"
#include "support/failure.hpp"
#include "support/helper_programs.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "workers/worker_cache.hpp"

namespace whittle::workers {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kLongestStart(20);

std::string program_for(const WorkerOptions& options) {
  std::string program = options.program.empty() ? find_worker_program() : options.program;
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

WorkerProcess::WorkerProcess(cache::Cache& cache, const WorkerOptions& options, std::string_view handshake)
    : cache_(cache), options_(options) {
  const std::string program = program_for(options);
  spawn(program);
  const auto check_abort = [deadline = Clock::now() + kLongestStart] {
    if (Clock::now() > deadline) throw ChannelClosed();
  };
  std::string problem;
  try {
    channel_->send(MessageKind::handshake, handshake, check_abort);
    const Message answer = serve_until_answer(check_abort, ConfinedTask());
    if (answer.kind == MessageKind::handshake) return;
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
  // The worker must not close these itself, since a preloaded tool such as compute-sanitizer opens some before main.
  ::posix_spawn_file_actions_addclosefrom_np(&actions, kChannelDescriptor + 1);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  // The worker gets a process group of its own, so that Ctrl-C reaches only the parent, which may want to finish.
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

bool WorkerProcess::is_reusable() const {
  const uint64_t bytes = resident_bytes();  // A dying process loses its memory before it closes its files.
  return bytes != 0 && bytes <= options_.memory_bytes / 2;
}

/// Acts as the worker's cache and log, until it sends a message that is for neither.
Message WorkerProcess::serve_until_answer(const Channel::AbortCheck& check_abort,
                                          const std::optional<ConfinedTask>& confined) {
  WorkerCache cache(cache_, confined ? std::optional(confined->compartment) : std::nullopt);
  cache::Claim claim;  // The worker's claim ends with its task at the latest.
  for (;;) {
    Message message = channel_->receive(check_abort);
    switch (message.kind) {
      case MessageKind::get:
        channel_->send(MessageKind::get, cache.find_entry(body_of<Digest>(message)), check_abort);
        break;
      case MessageKind::put:
        if (!cache.insert_entry(std::move(message.body))) throw ChannelClosed();
        break;
      case MessageKind::get_slice:
        channel_->send(MessageKind::get_slice, encode(cache.find_slice_entry(body_of<Digest>(message))), check_abort);
        break;
      case MessageKind::put_slice: {
        const auto record = body_of<SliceRecord>(message);
        cache.insert_slice_entry(record.key, record.payload);
        break;
      }
      case MessageKind::sought:
        if (!confined || confined->sent == nullptr) throw ChannelClosed();
        for (const std::string& path : body_of<std::vector<std::string>>(message)) confined->sent->note_missing(path);
        break;
      case MessageKind::try_lock:
        claim = cache.try_claim(body_of<Digest>(message));
        channel_->send(MessageKind::try_lock, encode(claim.is_held()), check_abort);
        break;
      case MessageKind::unlock:
        claim = {};
        break;
      case MessageKind::log: {
        const auto record = body_of<LogRecord>(message);
        log_message(std::clamp(record.level, LogLevel::debug, LogLevel::error), record.text);
        break;
      }
      default:
        return message;
    }
  }
}

std::string WorkerProcess::run(std::string_view task, const std::string& source_name, const Cancellation& cancellation,
                               const std::optional<ConfinedTask>& confined) {
  const auto abort = [&](const std::string& why) {
    stop();
    throw Error(ErrorKind::aborted, concat("the compile of '", source_name, "' was stopped at its ", why));
  };
  const auto check_abort = [&, start = Clock::now()] {
    if (cancellation.is_cancelled()) {
      stop();
      throw_if_cancelled(cancellation, source_name);
    }
    const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start);
    if (elapsed >= options_.deadline) abort(concat("deadline of ", options_.deadline.count(), " ms"));
    if (resident_bytes() > options_.memory_bytes) abort(concat("memory cap of ", options_.memory_bytes >> 20U, " MiB"));
  };
  try {
    channel_->send(MessageKind::task, task, check_abort);
    Message answer = serve_until_answer(check_abort, confined);
    if (answer.kind == MessageKind::failure) body_of<Failure>(answer).raise();
    if (answer.kind != MessageKind::result) throw ChannelClosed();
    return std::move(answer.body);
  } catch (const ChannelClosed&) {
    fail(source_name);
  }
}

void WorkerProcess::fail(const std::string& source_name) {
  throw Error(ErrorKind::aborted, concat("the worker that compiled '", source_name, "' ", stop()));
}

}  // namespace whittle::workers
