#pragma once

#include <string>
#include <vector>

namespace whittle::cli {

struct Finished {
  int status = 0;  ///< 128 plus the signal, for a process that was killed.
  std::string output;
  std::string errors;
  double seconds = 0;
};

/// Runs a program from PATH, without a shell. `variables` are "NAME=value" and take precedence over the inherited ones.
/// A program that cannot be started has status 127.
Finished run_process(std::vector<std::string> command, std::vector<std::string> variables = {},
                     const std::string& input = {});

/// A new private folder, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

}  // namespace whittle::cli
