#include "cache/range_lock.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <thread>

namespace whittle::cache {
namespace {

bool set_lock(const File& file, int type, uint64_t offset, off_t length) {
  struct flock range{};
  range.l_type = static_cast<decltype(range.l_type)>(type);
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(offset);
  range.l_len = length;
  return ::fcntl(file.descriptor(), F_OFD_SETLK, &range) == 0;
}

}  // namespace

std::optional<RangeLock> RangeLock::acquire(const std::string& path, uint64_t offset,
                                            std::chrono::milliseconds patience) {
  using std::chrono::microseconds;
  File file(path, O_RDWR | O_CREAT);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  // This polls, because the call that waits takes no deadline.
  for (microseconds pause(100); !set_lock(file, F_WRLCK, offset, 1); pause = std::min(2 * pause, microseconds(5000))) {
    if (errno != EAGAIN && errno != EACCES && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot lock '" + path + "'");
    }
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(pause);
  }
  return RangeLock(std::move(file));
}

// Closing the file would not release the lock if a child was forked meanwhile, since that shares the descriptor.
RangeLock::~RangeLock() {
  if (file_.descriptor() >= 0) set_lock(file_, F_UNLCK, 0, 0);
}

}  // namespace whittle::cache
