#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

#include "support/file.hpp"
#include "support/stopwatch.hpp"

namespace whittle {

struct Finished {
  int status = 0;  ///< For a process that was killed, this is 128 plus the signal.
  std::string output;
  std::string errors;
  double seconds = 0;
};

/// A program from PATH, run without a shell. It is killed if it still runs when this object goes.
class Process {
 public:
  /// `variables` are "NAME=value" and take precedence over the inherited ones.
  explicit Process(std::vector<std::string> command, std::vector<std::string> variables = {},
                   const std::string& input = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  /// These return what has been written so far.
  std::string output() const { return read_file(streams_[1].path()); }
  std::string errors() const { return read_file(streams_[2].path()); }
  bool is_running() const;
  void signal(int number) const;
  /// A program that could not be started has status 127.
  Finished wait();

 private:
  std::array<File, 3> streams_{File::anonymous(), File::anonymous(), File::anonymous()};
  Stopwatch stopwatch_;
  pid_t id_ = -1;
};

inline Finished run_process(std::vector<std::string> command, std::vector<std::string> variables = {},
                            const std::string& input = {}) {
  return Process(std::move(command), std::move(variables), input).wait();
}

/// Returns the status as a shell gives it.
int exit_status_of(int wait_status);
/// Returns an array for exec and its like. It points into `strings`, and ends with a null.
std::vector<char*> pointers_to(std::vector<std::string>& strings);

}  // namespace whittle
