#pragma once

#include <list>
#include <map>
#include <mutex>

#include "support/file.hpp"
#include "toolkit/nvrtc.hpp"

namespace whittle::toolkit {

/// Some options stay in force inside libnvrtc for the rest of the process: after one compile with -restrict, every
/// kernel's pointers are restricted. So each set of such *lasting options* gets an instance of the library to itself.
/// The first set takes the library as it was loaded, and each other one takes a copy. Any thread may use this.
class NvrtcInstances {
 public:
  /// `original` must outlive this object.
  NvrtcInstances(const Nvrtc& original, Installation installation);

  /// Throws an environment Error if it needs a copy and cannot have one.
  const Nvrtc& instance_for(const std::string& lasting_options);
  /// Gives the original up, unless it serves these very options.
  void note_foreign_compile(const std::string& lasting_options);

 private:
  const Nvrtc& load_copy();

  const Nvrtc& original_;
  const Installation installation_;
  const std::optional<FileStamp> stamp_;
  std::mutex mutex_;
  bool is_original_unused_ = true;
  std::map<std::string, const Nvrtc*> by_options_;
  std::list<Nvrtc> copies_;
};

}  // namespace whittle::toolkit
