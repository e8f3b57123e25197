#pragma once

#include <array>

#include "run_arguments.hpp"
#include "whittle/stream.hpp"

namespace whittle::cli {

std::string bytes_of(const DeviceMemory& memory);

/// A buffer of the command line on the device, between two guard bands that show a write just outside it.
class DeviceBuffer {
 public:
  /// Different seeds give different bands, so that a copy from one buffer's band into another's shows too.
  DeviceBuffer(const Context& context, HostArgument contents, uint64_t seed);

  const DeviceMemory& memory() const { return memory_; }
  const ElementType& type() const { return contents_.values.type; }
  /// Returns the bands before and after the buffer. They are empty under compute-sanitizer, whose view they would
  /// block.
  std::array<DeviceMemory, 2> guard_bands() const;

  /// Gives the buffer its first contents. The stream must not be `non_blocking`.
  void reset(const Stream& stream) const;
  /// Returns the index of the changed element that lies nearest outside the buffer, which is negative before it.
  std::optional<int64_t> find_stray_write() const;
  std::string summary() const;
  Array download() const;

 private:
  HostArgument contents_;
  std::string band_;
  DeviceMemory whole_;
  DeviceMemory memory_;
};

}  // namespace whittle::cli
