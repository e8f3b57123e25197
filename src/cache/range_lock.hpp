#pragma once

#include <chrono>
#include <optional>

#include "support/file.hpp"

namespace whittle::cache {

/// An exclusive lock on one byte of a file, against other threads and processes.
/// The kernel releases it when its holder dies, and there is no lock file for each key to clean up.
class RangeLock {
 public:
  /// Returns nothing if somebody else still holds the lock after `patience`. Throws std::system_error.
  static std::optional<RangeLock> acquire(const std::string& path, uint64_t offset, std::chrono::milliseconds patience);

  RangeLock(RangeLock&&) = default;
  RangeLock& operator=(RangeLock&&) = default;
  ~RangeLock();

 private:
  explicit RangeLock(File file) : file_(std::move(file)) {}

  File file_;
};

}  // namespace whittle::cache
