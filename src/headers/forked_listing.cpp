#include "headers/forked_listing.hpp"

#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <limits>

#include "support/archive.hpp"
#include "whittle/log.hpp"

namespace whittle::headers {

ForkedListing::ForkedListing(const std::function<Listings()>& list) {
  if (__libc_single_threaded == 0) return;
  child_ = ::fork();
  if (child_ != 0) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // The child shares the parent's cache locks, so it must not outlive it.
  set_log_sink([](LogLevel, std::string_view) {});  // A worker's sink writes to a channel that the parent is using.
  try {
    output_.write(encode(list()));
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

ForkedListing::~ForkedListing() {
  if (child_ <= 0) return;
  ::kill(child_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(child_, nullptr, 0));
}

std::optional<Listings> ForkedListing::take() {
  if (child_ <= 0) return std::nullopt;
  TEMP_FAILURE_RETRY(::waitpid(child_, nullptr, 0));
  child_ = -1;
  return decode<Listings>(output_.read_at(0, std::numeric_limits<size_t>::max()));
}

}  // namespace whittle::headers
