#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "cache/open_stores.hpp"
#include "commands.hpp"
#include "drop-in/statistics.hpp"
#include "scratch_folder.hpp"
#include "support/archive.hpp"
#include "support/helper_programs.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "terminal.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

constexpr int kCannotRun = 126;  // A shell uses the same two statuses.
constexpr int kNotFound = 127;

void prepend(const char* variable, std::string_view value) {
  const std::string_view rest = environment(variable);
  ::setenv(variable, concat(value, rest.empty() ? "" : ":", rest).c_str(), 1);
}

/// A malformed setting should stop the program now, and not turn the drop-in off in silence.
void require_sound_cache_settings() {
  set_log_sink([](LogLevel /*level*/, std::string_view /*message*/) {});  // The drop-in gives any warning itself.
  cache::open_stores({});
  set_log_sink({});
}

void preload_drop_in() {
  const std::string library = find_helper_program("libwhittle-nvrtc.so");
  if (library.empty())
    throw Error(ErrorKind::environment, "libwhittle-nvrtc.so is missing; it belongs in lib/whittle of this prefix");
  if (library.find_first_of(":;$") != std::string::npos)
    throw Error(ErrorKind::environment, concat("the loader takes no ':', ';' or '$' in a path; move '", library, "'"));
  // LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not.
  if (contains(library, " ")) prepend("LD_LIBRARY_PATH", folder_of(library));
  prepend("LD_PRELOAD", contains(library, " ") ? name_of(library) : library);
}

int fail_to_start(const std::string& program, int cause) {
  print_error(concat("whittle: cannot run '", program, "': ", std::generic_category().message(cause), "\n"));
  return cause == ENOENT ? kNotFound : kCannotRun;
}

/// Passes on the signals that were sent to this process alone. The terminal's reach the child by themselves.
int wait_for(pid_t child, const sigset_t& blocked) {
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (::sigwaitinfo(&blocked, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL)
      ::kill(child, signal.si_signo);
  }
  return exit_status_of(status);
}

void print_statistics(std::string_view records) {
  constexpr std::array kNames{"compiled", "hits", "fallbacks", "passed on", "rejected"};
  std::array<size_t, kNames.size()> counts{};
  double seconds = 0;
  for (size_t at = 0; at < records.size(); at += sizeof(drop_in::Record)) {
    const auto record = decode<drop_in::Record>(records.substr(at, sizeof(drop_in::Record)));
    if (!record || static_cast<size_t>(record->outcome) >= counts.size()) continue;
    ++counts[static_cast<size_t>(record->outcome)];
    seconds += record->microseconds / 1e6;
  }
  std::string line = "whittle: ";
  for (size_t i = 0; i < counts.size(); ++i) line += concat(counts[i], " ", kNames[i], ", ");
  print_error(concat(line, fixed(seconds, 3), " s in nvrtcCompileProgram\n"));
}

}  // namespace

int run(ExecCommand command) {
  if (command.words.empty()) throw Error(ErrorKind::usage, "name a program, as in: whittle exec -- python train.py");
  require_sound_cache_settings();
  preload_drop_in();
  if (command.lenient) ::setenv(drop_in::kLenientVariable, "1", 1);
  const std::vector<char*> arguments = pointers_to(command.words);
  if (!command.stats) {
    ::execvp(arguments[0], arguments.data());
    return fail_to_start(command.words[0], errno);
  }
  const ScratchFolder folder;
  const File records(folder / "records", O_RDONLY | O_CREAT);
  ::setenv(drop_in::kStatisticsVariable, records.path().c_str(), 1);
  sigset_t blocked;
  sigset_t previous;
  ::sigemptyset(&blocked);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) ::sigaddset(&blocked, signal);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  ::sigprocmask(SIG_BLOCK, &blocked, &previous);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &previous);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int failure = ::posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  if (failure != 0) return fail_to_start(command.words[0], failure);
  const int status = wait_for(child, blocked);
  print_statistics(records.read());
  return status;
}

}  // namespace whittle::cli
