#include "support/process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "support/text.hpp"

namespace whittle {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Process::Process(std::vector<std::string> command, std::vector<std::string> variables, const std::string& input) {
  // An overridden variable is left out, because programs differ in which of two values they take.
  const auto given = static_cast<ptrdiff_t>(variables.size());
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const auto overrides = [name = before(*inherited, "=")](const std::string& one) {
      return before(one, "=") == name;
    };
    if (std::none_of(variables.begin(), variables.begin() + given, overrides)) variables.emplace_back(*inherited);
  }
  streams_[0].write(input);
  ::lseek(streams_[0].descriptor(), 0, SEEK_SET);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < streams_.size(); ++i)
    ::posix_spawn_file_actions_adddup2(&actions, streams_[i].descriptor(), static_cast<int>(i));
  stopwatch_ = {};
  if (::posix_spawnp(&id_, command[0].c_str(), &actions, nullptr, pointers_to(command).data(),
                     pointers_to(variables).data()) != 0) {
    id_ = -1;
    streams_[2].write("cannot start " + command[0]);
  }
  ::posix_spawn_file_actions_destroy(&actions);
}

Process::~Process() {
  signal(SIGKILL);
  if (id_ > 0) TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
}

bool Process::is_running() const {
  siginfo_t ended{};
  return id_ > 0 && ::waitid(P_PID, static_cast<id_t>(id_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0;
}

void Process::signal(int number) const {
  if (id_ > 0) ::kill(id_, number);
}

Finished Process::wait() {
  if (id_ < 0) return {127, "", errors(), 0};
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(id_, &status, 0));
  const double seconds = stopwatch_.seconds();
  id_ = -1;
  return {exit_status_of(status), output(), errors(), seconds};
}

int exit_status_of(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

}  // namespace whittle
