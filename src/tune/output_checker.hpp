#pragma once

#include <future>

#include "whittle/module.hpp"
#include "whittle/tune.hpp"

namespace whittle::tuner {

/// Restores a search's outputs and compares them with their reference. All of that happens on the device, since
/// downloading a large output would take longer than the kernel.
class OutputChecker {
 public:
  /// Saves what the outputs hold, and runs the request's reference. Throws a usage Error for a malformed output.
  OutputChecker(const TuneRequest& request, const Compiler& compiler, Stream stream);

  /// Waits for the checker's own kernels, which a worker compiles. It must be called before a capture that uses them.
  void load_kernels();
  /// These two only submit work to the stream.
  void restore() const;
  void compare() const;
  /// Describes the first wrong value that the last comparison found, or returns empty text. That must have ended.
  std::string mismatch() const;

  bool needs_reference() const;
  /// Takes what those outputs hold now as right.
  void adopt_reference();

 private:
  /// The kernels read the tolerances from this, and write the index.
  struct Check {
    double rtol;
    double atol;
    uint64_t first_mismatch;
  };

  struct Output {
    TuneOutput given;
    DeviceMemory initial;
    DeviceMemory expected;
    bool has_reference;
  };

  Kernel kernel(std::string_view name) const;
  void set_tolerances(size_t index);
  std::string value_in(const DeviceMemory& memory, Compare type, uint64_t index) const;

  Stream stream_;
  std::future<Image> image_;
  std::optional<Module> module_;
  std::vector<Output> outputs_;
  PinnedMemory checks_;
  DeviceMemory checks_on_device_;
  PinnedMemory verdicts_;
};

/// Returns the source of the checker's kernels.
std::string_view checker_source();

}  // namespace whittle::tuner
