#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "headers/preprocessor.hpp"

namespace whittle::headers {

/// An index needs these from NVRTC, beside the preprocessed text.
struct Listings {
  Listing prelude;
  std::string unskippable_macros;

  friend void fields(auto& archive, Listings& l) { archive(l.prelude, l.unskippable_macros); }
};

/// Makes the listings in a child process, where NVRTC's front end can run beside this process's.
class ForkedListing {
 public:
  /// Does nothing in a process that has had a second thread, since its child could inherit a held lock.
  explicit ForkedListing(const std::function<Listings()>& list);
  ForkedListing(const ForkedListing&) = delete;
  ForkedListing& operator=(const ForkedListing&) = delete;
  ~ForkedListing();

  /// Waits for the child. Returns nothing if there is none, or if it failed.
  std::optional<Listings> take();

 private:
  File output_ = File::anonymous();
  pid_t child_ = -1;
};

}  // namespace whittle::headers
