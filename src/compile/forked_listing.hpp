#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "compile/preprocessor.hpp"

namespace whittle::compile {

/// What an index needs of NVRTC beside the text.
struct Listings {
  Listing prelude;
  std::string resident_macros;

  friend void fields(auto& archive, Listings& l) { archive(l.prelude, l.resident_macros); }
};

/// Makes them in a child process, where NVRTC's front end can run beside this process's.
class ForkedListing {
 public:
  /// Does nothing in a process that has had a second thread, since its child could inherit a held lock.
  explicit ForkedListing(const std::function<Listings()>& list);
  ForkedListing(const ForkedListing&) = delete;
  ForkedListing& operator=(const ForkedListing&) = delete;
  ~ForkedListing();

  /// Waits for the child. Empty where there is none, or it failed.
  std::optional<Listings> take();

 private:
  File output_ = File::anonymous();
  pid_t child_ = -1;
};

}  // namespace whittle::compile
