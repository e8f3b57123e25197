#pragma once

#include <sys/types.h>

#include <optional>

#include "compile/preprocessor.hpp"

namespace whittle::compile {

/// Lists a program's files and macros in a child process, where NVRTC's front end can run beside this process's.
class ForkedListing {
 public:
  /// Does nothing in a process that has had a second thread, since its child could inherit a held lock.
  ForkedListing(const toolkit::Nvrtc& nvrtc, const toolkit::Program& program);
  ForkedListing(const ForkedListing&) = delete;
  ForkedListing& operator=(const ForkedListing&) = delete;
  ~ForkedListing();

  /// Waits for the child. Empty where there is none, or it failed.
  std::optional<Listing> take();

 private:
  File output_ = File::anonymous();
  pid_t child_ = -1;
};

}  // namespace whittle::compile
