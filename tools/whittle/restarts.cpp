#include "restarts.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "exit_status.hpp"
#include "support/text.hpp"

namespace whittle::cli {
namespace {

constexpr int kRestart = 75;

[[noreturn]] void be_the_child(pid_t parent, const std::function<std::optional<int>()>& work) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) std::_Exit(kDone);
  const int status = report_failures("whittle", [&work] { return work().value_or(kRestart); });
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(status);
}

}  // namespace

int run_with_restarts(size_t most_restarts, const std::function<std::optional<int>()>& work) {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If it came ignored, the child's status would be lost.
  const pid_t parent = ::getpid();
  for (size_t restarts = 0; restarts <= most_restarts; ++restarts) {
    static_cast<void>(std::fflush(nullptr));
    const pid_t child = ::fork();
    if (child == 0) be_the_child(parent, work);
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) != child)
      throw Error(ErrorKind::environment, "cannot start a process: " + std::generic_category().message(errno));
    if (WIFSIGNALED(status)) throw Error(ErrorKind::aborted, concat("the search died of signal ", WTERMSIG(status)));
    if (WEXITSTATUS(status) != kRestart) return WEXITSTATUS(status);
  }
  throw Error(ErrorKind::aborted,
              "the GPU failed more often than there are variants; a variant that faults cannot be skipped if its code "
              "differs in each compile, as with __TIME__");
}

JournaledRecords::JournaledRecords(cache::Cache& cache, bool ignores_stored, const File& journal)
    : Records(cache, ignores_stored), journal_(journal) {
  const std::string bytes = journal.read_at(0, journal.stamp().size);
  for (ArchiveReader reader(bytes); !reader.at_end();) {
    Digest key;
    reader(key);
    reader(earlier_[key]);
  }
}

std::string JournaledRecords::find_bytes(const Digest& key) {
  const auto known = earlier_.find(key);
  return known != earlier_.end() ? known->second : Records::find_bytes(key);
}

void JournaledRecords::insert_bytes(const Digest& key, const std::string& bytes) {
  journal_.write(encode(key) + encode(bytes));
  Records::insert_bytes(key, bytes);
}

}  // namespace whittle::cli
