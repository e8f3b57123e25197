#include "process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "support/file.hpp"
#include "support/stopwatch.hpp"

namespace whittle::cli {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Finished run_process(std::vector<std::string> command, std::vector<std::string> variables, const std::string& input) {
  for (char** inherited = environ; *inherited != nullptr; ++inherited) variables.emplace_back(*inherited);
  const std::array streams{File::anonymous(), File::anonymous(), File::anonymous()};
  streams[0].write(input);
  streams[0].read_at(0, 0);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < streams.size(); ++i)
    ::posix_spawn_file_actions_adddup2(&actions, streams[i].descriptor(), static_cast<int>(i));
  const Stopwatch stopwatch;
  pid_t child = 0;
  const int failure = ::posix_spawnp(&child, command[0].c_str(), &actions, nullptr, pointers_to(command).data(),
                                     pointers_to(variables).data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) return {127, "", "cannot start " + command[0], 0};
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
  const double seconds = stopwatch.seconds();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(streams[1].path()),
          read_file(streams[2].path()), seconds};
}

ScratchFolder::ScratchFolder() : path_(std::filesystem::temp_directory_path() / "whittle-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace whittle::cli
